package gpupool

import (
	"context"
	"errors"
	"sync"
)

// A lazyClient connects at its first request, so that the management cluster's requests of that step need not wait.
type lazyClient func() (Client, error)

func onDemand(ctx context.Context, connect func(context.Context, FoundCluster) (Client, error), cluster FoundCluster) lazyClient {
	return sync.OnceValues(func() (Client, error) {
		client, err := connect(ctx, cluster)
		if err != nil {
			// A status in it is not this cluster's answer: a 404 would make it seem empty.
			return nil, errors.New(err.Error())
		} else if client == nil {
			return nil, errors.New("gpupool: ConnectWorkload has returned no client")
		}
		return client, nil
	})
}

func (connect lazyClient) Read(ctx context.Context, read Read) ([]Object, error) {
	client, err := connect()
	if err != nil {
		return nil, err
	}
	return client.Read(ctx, read)
}

func (connect lazyClient) Write(ctx context.Context, write Write, dryRun bool) error {
	client, err := connect()
	if err != nil {
		return err
	}
	return client.Write(ctx, write, dryRun)
}
