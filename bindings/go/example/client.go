package main

import (
	"context"
	"errors"

	gpupool "gpu-pool-composer/bindings/go"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/tools/clientcmd"
)

// A client is a gpupool.Client over client-go's dynamic one, which cluster-manager has already.
type client struct{ dynamic.Interface }

// connect uses a context of a kubeconfig file, or with "" its current one.
func connect(kubeconfig, context string) (gpupool.Client, error) {
	file, err := (&clientcmd.ClientConfigLoadingRules{ExplicitPath: kubeconfig}).Load()
	if err != nil {
		return nil, err
	}
	config, err := clientcmd.NewNonInteractiveClientConfig(*file, context, &clientcmd.ConfigOverrides{}, nil).ClientConfig()
	if err != nil {
		return nil, err
	}
	// One call makes dozens of requests at once, and client-go's default allows five a second.
	config.QPS, config.Burst = 100, 100
	connection, err := dynamic.NewForConfig(config)
	return client{connection}, err
}

func (c client) resource(apiVersion, plural, namespace string) dynamic.ResourceInterface {
	version := schema.FromAPIVersionAndKind(apiVersion, "").GroupVersion()
	return c.Resource(version.WithResource(plural)).Namespace(namespace)
}

func (c client) Read(ctx context.Context, read gpupool.Read) ([]gpupool.Object, error) {
	objects, err := fetch(ctx, c.resource(read.APIVersion, read.Resource, read.Namespace), read)
	return objects, withStatus(err)
}

// withStatus tells the server's own answer from a failure to reach it.
func withStatus(err error) error {
	if answer := new(apierrors.APIStatus); errors.As(err, answer) {
		status := (*answer).Status()
		return &gpupool.StatusError{Code: int(status.Code), Message: status.Message}
	}
	return err
}

func fetch(ctx context.Context, resource dynamic.ResourceInterface, read gpupool.Read) ([]gpupool.Object, error) {
	if read.Name != "" {
		object, err := resource.Get(ctx, read.Name, metav1.GetOptions{})
		if err != nil {
			return nil, err
		}
		return []gpupool.Object{object.Object}, nil
	}
	list, err := resource.List(ctx, metav1.ListOptions{LabelSelector: read.Selectors.Label, FieldSelector: read.Selectors.Field})
	if err != nil {
		return nil, err
	}
	var objects []gpupool.Object
	for _, item := range list.Items {
		objects = append(objects, item.Object)
	}
	return objects, nil
}

func (c client) Write(ctx context.Context, write gpupool.Write, dryRun bool) (err error) {
	object := &unstructured.Unstructured{Object: write.Object}
	resource := c.resource(object.GetAPIVersion(), write.Resource, object.GetNamespace())
	const strict = metav1.FieldValidationStrict
	var onlyTry []string
	if dryRun {
		onlyTry = []string{metav1.DryRunAll}
	}
	switch write.Action {
	case gpupool.ActionCreate:
		_, err = resource.Create(ctx, object, metav1.CreateOptions{DryRun: onlyTry, FieldManager: gpupool.FieldManager, FieldValidation: strict})
	case gpupool.ActionUpdate:
		_, err = resource.Update(ctx, object, metav1.UpdateOptions{DryRun: onlyTry, FieldManager: gpupool.FieldManager, FieldValidation: strict})
	case gpupool.ActionDelete:
		asRead := metav1.NewUIDPreconditions(string(object.GetUID()))
		if version := object.GetResourceVersion(); version != "" {
			asRead.ResourceVersion = &version
		}
		err = resource.Delete(ctx, object.GetName(), metav1.DeleteOptions{DryRun: onlyTry, Preconditions: asRead})
	}
	return withStatus(err)
}
