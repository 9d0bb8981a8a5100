package main

import (
	"context"
	"encoding/json"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	fnv1 "github.com/crossplane/function-sdk-go/proto/v1"
	"google.golang.org/grpc"
	"google.golang.org/grpc/credentials/insecure"
	"google.golang.org/protobuf/types/known/structpb"
	"sigs.k8s.io/yaml"
)

type object = map[string]any

var sockets string

func TestMain(m *testing.M) {
	var err error
	if sockets, err = os.MkdirTemp("", "function"); err != nil {
		panic(err)
	}
	defer os.RemoveAll(sockets)
	m.Run()
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// start serves on a socket of this name until the tests end, and connects to it.
func start(name string, serve func(socket string) error) fnv1.FunctionRunnerServiceClient {
	socket := filepath.Join(sockets, name)
	go func() { panic(serve(socket)) }()
	connection := must(grpc.NewClient("unix://"+socket, grpc.WithTransportCredentials(insecure.NewCredentials())))
	return fnv1.NewFunctionRunnerServiceClient(connection)
}

func withFlags(flags ...string) func(string) error {
	return func(socket string) error {
		return serve(append(flags, "--insecure", "--network", "unix", "--address", socket))
	}
}

var shared = sync.OnceValue(func() fnv1.FunctionRunnerServiceClient { return start("shared", withFlags()) })

func call(t *testing.T, client fnv1.FunctionRunnerServiceClient, request *fnv1.RunFunctionRequest) *fnv1.RunFunctionResponse {
	t.Helper()
	ctx, cancel := context.WithTimeout(t.Context(), 2*time.Minute)
	defer cancel()
	answer, err := client.RunFunction(ctx, request, grpc.WaitForReady(true))
	if err != nil {
		t.Fatal(err)
	}
	return answer
}

// run calls the function, and requires an answer that is not fatal.
func run(t *testing.T, composite object, observed map[string]object) *fnv1.RunFunctionResponse {
	t.Helper()
	answer := call(t, shared(), requestFor(composite, observed))
	if fatal := results(answer, fnv1.Severity_SEVERITY_FATAL); fatal != nil {
		t.Fatal(fatal)
	}
	return answer
}

func resourceOf(content object) *fnv1.Resource {
	return &fnv1.Resource{Resource: must(structpb.NewStruct(content))}
}

func requestFor(composite object, observed map[string]object) *fnv1.RunFunctionRequest {
	state := &fnv1.State{Composite: resourceOf(composite), Resources: map[string]*fnv1.Resource{}}
	for name, content := range observed {
		state.Resources[name] = resourceOf(content)
	}
	return &fnv1.RunFunctionRequest{Meta: &fnv1.RequestMeta{Tag: "round"}, Observed: state}
}

func results(answer *fnv1.RunFunctionResponse, severity fnv1.Severity) (messages []string) {
	for _, result := range answer.GetResults() {
		if result.GetSeverity() == severity {
			messages = append(messages, result.GetMessage())
		}
	}
	return messages
}

func desired(answer *fnv1.RunFunctionResponse) map[string]object {
	objects := map[string]object{}
	for name, resource := range answer.GetDesired().GetResources() {
		objects[name] = objectOf(resource)
	}
	return objects
}

func status(answer *fnv1.RunFunctionResponse, path string) any {
	return at(object(objectOf(answer.GetDesired().GetComposite())), "status."+path)
}

func read(path string) string { return string(must(os.ReadFile(path))) }

func parse(content string) (all []object) {
	for text := range strings.SplitSeq(content, "\n---\n") {
		var document object
		must(0, yaml.Unmarshal([]byte(text), &document))
		all = append(all, document)
	}
	return all
}

// example is the shipped composite, with each value put at its dotted path.
func example(changes object) object {
	composite := parse(read("example/gpucluster.yaml"))[0]
	for path, value := range changes {
		put(composite, path, value)
	}
	return composite
}

func at(value any, path string) any {
	for step := range strings.SplitSeq(path, ".") {
		if list, isList := value.([]any); isList {
			value = list[must(strconv.Atoi(step))]
		} else if entries, isMap := value.(object); isMap {
			value = entries[step]
		} else {
			return nil
		}
	}
	return value
}

func put(into object, path string, value any) {
	if last := strings.LastIndex(path, "."); last >= 0 {
		into, path = at(into, path[:last]).(object), path[last+1:]
	}
	into[path] = value
}

func text(value any) string { return string(must(json.Marshal(value))) }

func assertEqual(t *testing.T, got, want any) {
	t.Helper()
	if text(got) != text(want) {
		t.Errorf("got  %s\nwant %s", text(got), text(want))
	}
}

func assertSays(t *testing.T, messages []string, words ...string) {
	t.Helper()
	for _, word := range words {
		if !strings.Contains(strings.Join(messages, "\n"), word) {
			t.Errorf("%q is not in %q", word, messages)
		}
	}
}
