package main

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	oci "github.com/opencontainers/image-spec/specs-go/v1"
	gpupool "gpu-pool-composer/bindings/go"
	"oras.land/oras-go/v2"
	"oras.land/oras-go/v2/content"
	"oras.land/oras-go/v2/errdef"
	"oras.land/oras-go/v2/registry/remote"
)

const (
	chartLayer   = "application/vnd.cncf.helm.chart.content.v1.tar+gzip"
	presetFolder = "files/model-serving/presets/"
	// The limit on a chart, both as an archive and unpacked.
	mostChartBytes = 20 << 20
)

// A puller is a gpupool.ChartPuller over oras-go. For a registry that wants a login, set the repository's Client.
type puller struct {
	composer *gpupool.Composer
	// A release on the cluster can name any address, and the server asks only below this one.
	registry string
}

func (p puller) pull(ctx context.Context, query gpupool.ChartQuery) (chart gpupool.ResolvedChart, files []gpupool.File, err error) {
	if !strings.HasPrefix(query.URL, strings.TrimSuffix(p.registry, "/")+"/") {
		return chart, nil, fmt.Errorf("this server pulls charts only from %s", p.registry)
	}
	repository, err := remote.NewRepository(strings.TrimPrefix(query.URL, "oci://"))
	if err != nil {
		return chart, nil, err
	}
	repository.PlainHTTP = query.Insecure
	chart, manifest, err := p.find(ctx, repository, query)
	if err != nil {
		return chart, nil, err
	}

	position := slices.IndexFunc(manifest.Layers, func(layer oci.Descriptor) bool { return layer.MediaType == chartLayer })
	if position < 0 || max(manifest.Config.Size, manifest.Layers[position].Size) > mostChartBytes {
		return chart, nil, fmt.Errorf("%s is no Helm chart of at most %d MiB", chart.Version, mostChartBytes>>20)
	}
	// Helm's config is the chart's Chart.yaml as JSON.
	config, err := content.FetchAll(ctx, repository, manifest.Config)
	if err != nil {
		return chart, nil, err
	}
	var declared struct{ Version string }
	if err := json.Unmarshal(config, &declared); err != nil {
		return chart, nil, err
	}
	chart.DeclaredVersion = declared.Version
	archive, err := content.FetchAll(ctx, repository, manifest.Layers[position])
	if err != nil {
		return chart, nil, err
	}
	files, err = unpack(archive)
	return chart, files, err
}

// find takes the query's version if that exists, or else the newest in its range.
func (p puller) find(ctx context.Context, repository *remote.Repository, query gpupool.ChartQuery) (gpupool.ResolvedChart, oci.Manifest, error) {
	if query.Version != "" {
		chart, manifest, err := fetchManifest(ctx, repository, query.Version)
		if query.Range == "" || !errors.Is(err, errdef.ErrNotFound) {
			return chart, manifest, err
		}
	}
	var tags []string
	err := repository.Tags(ctx, "", func(page []string) error {
		tags = append(tags, page...)
		return nil
	})
	if err != nil {
		return gpupool.ResolvedChart{}, oci.Manifest{}, err
	}
	newest, err := p.composer.SelectVersion(ctx, query.Range, tags)
	if newest == "" {
		return gpupool.ResolvedChart{}, oci.Manifest{}, errors.Join(fmt.Errorf("it has no version in %s", query.Range), err)
	}
	return fetchManifest(ctx, repository, newest)
}

func fetchManifest(ctx context.Context, repository *remote.Repository, version string) (chart gpupool.ResolvedChart, manifest oci.Manifest, err error) {
	found, text, err := oras.FetchBytes(ctx, repository, strings.ReplaceAll(version, "+", "_"), oras.DefaultFetchBytesOptions)
	if err == nil {
		err = json.Unmarshal(text, &manifest)
	}
	return gpupool.ResolvedChart{Version: version, Digest: found.Digest.String()}, manifest, err
}

// unpack returns the chart's own values.yaml and presets, and none of a subchart's.
func unpack(archive []byte) (files []gpupool.File, err error) {
	unzipped, err := gzip.NewReader(bytes.NewReader(archive))
	if err != nil {
		return nil, err
	}
	limited := &io.LimitedReader{R: unzipped, N: mostChartBytes}
	for entries := tar.NewReader(limited); ; {
		entry, err := entries.Next()
		switch {
		case limited.N == 0:
			return nil, fmt.Errorf("the chart unpacks to more than %d MiB", mostChartBytes>>20)
		case err == io.EOF:
			return files, nil
		case err != nil:
			return nil, err
		}
		_, name, _ := strings.Cut(entry.Name, "/")
		if entry.Typeflag == tar.TypeReg && (name == "values.yaml" || strings.HasPrefix(name, presetFolder)) {
			text, err := io.ReadAll(entries)
			if err != nil && limited.N > 0 {
				return nil, err
			}
			files = append(files, gpupool.File{Name: name, Content: text})
		}
	}
}
