package main

import (
	"context"
	"encoding/json"
	"errors"
	"log/slog"
	"maps"
	"slices"
	"time"

	fnv1 "github.com/crossplane/function-sdk-go/proto/v1"
	"github.com/crossplane/function-sdk-go/response"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/structpb"

	gpupool "gpu-pool-composer/bindings/go"
)

// A function translates between Crossplane's messages and the library's.
type function struct {
	fnv1.UnimplementedFunctionRunnerServiceServer
	composer *gpupool.Composer
	timeout  time.Duration
}

// RunFunction answers for one composite. Crossplane deletes whatever an answer leaves out, unless that is fatal, so every
// failure is. It reads only the first fatal result, so all findings go into that one.
func (f *function) RunFunction(ctx context.Context, request *fnv1.RunFunctionRequest) (*fnv1.RunFunctionResponse, error) {
	ctx, cancel := context.WithTimeout(ctx, f.timeout)
	defer cancel()
	answer := response.To(request, response.DefaultTTL)
	reconciled, err := f.reconcile(ctx, request)
	if err == nil {
		err = fill(answer, reconciled)
	}
	if err != nil {
		response.Fatal(answer, err)
	}
	slog.Debug("answered", "tag", request.GetMeta().GetTag(), "fatal", err != nil)
	return answer, nil
}

func (f *function) reconcile(ctx context.Context, request *fnv1.RunFunctionRequest) (*gpupool.Reconciled, error) {
	observed := map[string]gpupool.Object{}
	for name, resource := range request.GetObserved().GetResources() {
		observed[name] = objectOf(resource)
	}
	var found []gpupool.Object
	answers := request.GetRequiredResources()
	for _, name := range slices.Sorted(maps.Keys(answers)) {
		for _, resource := range answers[name].GetItems() {
			found = append(found, objectOf(resource))
		}
	}
	return f.composer.ReconcileComposite(ctx, objectOf(request.GetObserved().GetComposite()), observed, found)
}

// fill adds to what the pipeline's earlier steps desire.
func fill(answer *fnv1.RunFunctionResponse, reconciled *gpupool.Reconciled) error {
	status, err := structOf(reconciled.Status)
	if err != nil {
		return err
	}
	merged := &structpb.Struct{}
	proto.Merge(merged, answer.GetDesired().GetComposite().GetResource().GetFields()["status"].GetStructValue())
	proto.Merge(merged, status)
	fields := map[string]*structpb.Value{"status": structpb.NewStructValue(merged)}
	composite := &fnv1.Resource{Resource: &structpb.Struct{Fields: fields}}
	// Crossplane calls a composite ready when all of its resources are, but it no longer counts one that is being deleted.
	if !reconciled.Ready {
		composite.Ready = fnv1.Ready_READY_FALSE
	}
	resources := map[string]*fnv1.Resource{}
	for _, composed := range reconciled.Resources {
		object, err := structOf(composed.Object)
		if err != nil {
			return err
		}
		resource := &fnv1.Resource{Resource: object, Ready: fnv1.Ready_READY_FALSE}
		if composed.Ready {
			resource.Ready = fnv1.Ready_READY_TRUE
		}
		resources[composed.Name] = resource
	}
	proto.Merge(answer, &fnv1.RunFunctionResponse{
		Desired:      &fnv1.State{Composite: composite, Resources: resources},
		Requirements: requirementsOf(reconciled.Required),
	})
	for _, warning := range reconciled.Warnings {
		response.Warning(answer, errors.New(warning.String()))
	}
	return nil
}

// Crossplane reads these, and calls again before it writes anything.
func requirementsOf(required []gpupool.RequiredResource) *fnv1.Requirements {
	selectors := map[string]*fnv1.ResourceSelector{}
	for _, read := range required {
		selector := &fnv1.ResourceSelector{ApiVersion: read.APIVersion, Kind: read.Kind, Namespace: &read.Namespace}
		if read.Name != "" {
			selector.Match = &fnv1.ResourceSelector_MatchName{MatchName: read.Name}
		} else {
			selector.Match = &fnv1.ResourceSelector_MatchLabels{MatchLabels: &fnv1.MatchLabels{Labels: read.Labels}}
		}
		selectors[read.Kind+"/"+read.Name] = selector
	}
	return &fnv1.Requirements{Resources: selectors}
}

func objectOf(resource *fnv1.Resource) gpupool.Object {
	return resource.GetResource().AsMap()
}

func structOf(object any) (*structpb.Struct, error) {
	encoded, err := json.Marshal(object)
	if err != nil {
		return nil, err
	}
	result := &structpb.Struct{}
	return result, result.UnmarshalJSON(encoded)
}
