package main

// This file holds the names and forms that the schema cannot say.

// typeNamesInGo are the types that have another name than in the schema.
var typeNamesInGo = map[string]string{
	"AcceleratorOffer": "Accelerator",
	"PlanResult":       "Plan",
}

// fieldNamesInGo are the fields that have another name than their key.
var fieldNamesInGo = map[string]string{"ListResult.nodePools": "Pools"}

// notInGo are the results of the command alone.
var notInGo = []string{"Plan", "Refusal"}

// namedChoices become types with constants. Any other choice is a plain string.
var namedChoices = []string{
	"Action", "Allowance", "Format", "Impact", "Mode", "Phase", "Presence", "PresetOrigin", "Provider", "Severity", "StepName",
	"StepState",
}

// plainChoices get constants without a type, so that they suit the plain strings that a form or a tool gives.
var plainChoices = []string{"Accelerator", "Code", "Size"}

// secretTexts become the type Credential, which hides itself from fmt.
var secretTexts = []string{"Credential", "ProxyUrl"}

// spellings are the words that Go does not simply capitalize.
var spellings = map[string]string{
	"api": "API", "argocd": "ArgoCD", "ca": "CA", "cpu": "CPU", "crds": "CRDs", "dcgm": "DCGM",
	"gpu": "GPU", "gpus": "GPUs",
	"http": "HTTP", "https": "HTTPS", "id": "ID", "iops": "IOPS", "ipam": "IPAM", "json": "JSON", "jwks": "JWKS",
	"mps": "MPS", "oidc": "OIDC", "tls": "TLS", "uid": "UID", "url": "URL", "vcpu": "VCPU", "yaml": "YAML",
}

// A form is a field's Go type, and the option in its JSON tag.
type form struct{ goType, tagOption string }

// fieldForms are the fields whose form does not follow from the schema.
var fieldForms = map[string]form{
	// An empty string means something here.
	"Release.serviceAccountName":       {"*string", "omitzero"},
	"LiveOptions.tenantServiceAccount": {"*string", "omitzero"},
	"Taint.effect":                     {"*string", "omitzero"},
	"Taint.key":                        {"*string", "omitzero"},
	// Zero means the same as unset here.
	"Finding.column":                   {"int", "omitempty"},
	"Finding.line":                     {"int", "omitempty"},
	"File.content":                     {"[]byte", ""},
	"ModelFile.content":                {"[]byte", ""},
	"ModelFile.size":                   {"int64", "omitzero"},
	"ModelNeeds.weightsGiB":            {"float64", "omitzero"},
	"File.discovered":                  {"bool", ""},
	"LiveOptions.allowNodeReplacement": {"bool", ""},
	"LiveOptions.force":                {"bool", ""},
	"ChartQuery.range":                 {"string", ""},
	"ChartQuery.version":               {"string", ""},
	"LiveOptions.plainHttp":            {"bool", "omitzero"},
	"ObjectPlan.workload":              {"bool", "omitempty"},
	"PoolPlan.hasNoNodes":              {"bool", "omitempty"},
	"Remnant.unseen":                   {"bool", "omitempty"},
	"PoolPlan.rendered":                {"bool", "omitempty"},
	"RenderJob.values":                 {"Credential", ""},
	"RenderedChart.hasSchema":          {"bool", ""},
	"Read.selectors":                   {"Selectors", "omitzero"},
	"Read.workload":                    {"bool", "omitzero"},
	"Write.workload":                   {"bool", "omitempty"},
	// These have the form that Kubernetes gives them.
	"Scheduling.nodeSelector":      {"map[string]string", "omitempty"},
	"Scheduling.tolerations":       {"[]Toleration", "omitempty"},
	"Toleration.tolerationSeconds": {"*int64", "omitzero"},
}
