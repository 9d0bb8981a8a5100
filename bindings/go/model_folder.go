package gpupool

import (
	"encoding/binary"
	"io"
	"io/fs"
	"strings"
)

const (
	mostJSONBytes = 64 << 20
	// This much shows whether a file is Git LFS's pointer to the real one.
	startBytes = 1024
)

// ReadModel reads as much of a model's folder as [Composer.SizesForModel] looks at, and none of its weights. For a
// folder on disk, give os.DirFS(path).
func ReadModel(folder fs.FS) ([]ModelFile, error) {
	entries, err := fs.ReadDir(folder, ".")
	if err != nil {
		return nil, err
	}
	var files []ModelFile
	for _, entry := range entries {
		// Hugging Face's cache has links in the place of files, which this follows.
		info, err := fs.Stat(folder, entry.Name())
		if err != nil {
			return nil, err
		}
		if !info.Mode().IsRegular() {
			continue
		}
		start, err := readStart(folder, entry.Name())
		if err != nil {
			return nil, err
		}
		files = append(files, ModelFile{Name: entry.Name(), Content: start, Size: info.Size()})
	}
	return files, nil
}

func readStart(folder fs.FS, name string) ([]byte, error) {
	file, err := folder.Open(name)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	start, err := io.ReadAll(io.LimitReader(file, startBytes))
	if err != nil || len(start) < startBytes {
		return start, err
	}
	var length int64
	switch name, headerBytes := strings.ToLower(name), binary.LittleEndian.Uint64(start); {
	case strings.HasSuffix(name, "config.json"), strings.HasSuffix(name, "index.json"):
		length = mostJSONBytes
	case strings.HasSuffix(name, ".safetensors") && headerBytes <= mostJSONBytes:
		length = 8 + int64(headerBytes)
	}
	rest, err := io.ReadAll(io.LimitReader(file, length-startBytes))
	return append(start, rest...), err
}
