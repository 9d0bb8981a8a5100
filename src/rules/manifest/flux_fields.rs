//! The fields of Flux 2.9's HelmRelease and OCIRepository, as the API server checks them.
//!
//! The test `shape::` of the real tests holds this table to the CRDs of Flux 2.8.

use crate::base::yaml::Node;
use crate::model::names::{LabelKey, LabelValue, Namespace, ObjectName, SecretKey, is_duration};

#[derive(Clone, Copy)]
pub(crate) enum Shape {
    Any,
    Flag,
    Integer,
    /// Text of at least and at most so many characters.
    Text(usize, usize),
    /// Text in another language, such as a patch, which may hold anything.
    Code,
    /// Text that passes the test, and what that is called.
    Form(fn(&str) -> bool, &'static str),
    Choice(&'static [&'static str]),
    List(&'static Shape),
    /// A map with any keys of the first shape, and values of the second.
    Table(&'static Shape, &'static Shape),
    Object(&'static [Field]),
    /// An object that must also pass the test, and the message if it does not.
    Ruled(&'static [Field], fn(&Node) -> bool, &'static str),
}

#[derive(Clone, Copy)]
pub(crate) struct Field {
    pub key: &'static str,
    pub shape: Shape,
    pub presence: Presence,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Presence {
    Required,
    /// It may be left out. Flux applies on the server's side, where it may not be null.
    Optional,
    /// It may be null too, because the server has a default for it.
    Nullable,
}

const fn nullable(field: Field) -> Field {
    Field {
        presence: Presence::Nullable,
        ..field
    }
}

const fn optional(key: &'static str, shape: Shape) -> Field {
    Field {
        key,
        shape,
        presence: Presence::Optional,
    }
}

const fn required(key: &'static str, shape: Shape) -> Field {
    Field {
        key,
        shape,
        presence: Presence::Required,
    }
}

const fn flag(key: &'static str) -> Field {
    optional(key, Shape::Flag)
}

const fn text(key: &'static str) -> Field {
    optional(key, TEXT)
}

const fn code(key: &'static str) -> Field {
    optional(key, Shape::Code)
}

const fn choice(key: &'static str, choices: &'static [&'static str]) -> Field {
    optional(key, Shape::Choice(choices))
}

const fn object(key: &'static str, fields: &'static [Field]) -> Field {
    optional(key, Shape::Object(fields))
}

const TEXT: Shape = Shape::Text(0, usize::MAX);
const TEXTS: Shape = Shape::List(&TEXT);
const NAME: Shape = Shape::Text(1, 253);
const NAMESPACE: Shape = Shape::Text(1, 63);
const DURATION: Shape = Shape::Form(is_duration, "a duration such as `10m`");
const TIMEOUT: Field = optional("timeout", DURATION);
const REFERENCE: &[Field] = &[required("name", TEXT)];
const SERVER_SIDE_APPLY: Field = choice("serverSideApply", &["enabled", "disabled", "auto"]);
const CRDS: Field = choice("crds", &["Skip", "Create", "CreateReplace"]);
const SIGNER: Field = nullable(choice("provider", &["cosign", "notation"]));

pub(crate) const HELM_RELEASE: &[Field] = &envelope(HELM_RELEASE_SPEC);
pub(crate) const OCI_REPOSITORY: &[Field] = &envelope(OCI_REPOSITORY_SPEC);

const fn envelope(spec: &'static [Field]) -> [Field; 5] {
    [
        // These two get messages of their own.
        optional("apiVersion", Shape::Any),
        optional("kind", Shape::Any),
        required("metadata", Shape::Object(METADATA)),
        object("spec", spec),
        optional("status", Shape::Any),
    ]
}

const LABEL_KEY: Shape = Shape::Form(|it| it.parse::<LabelKey>().is_ok(), "a qualified key");
const LABEL_VALUE: Shape = Shape::Form(
    |it| it.parse::<LabelValue>().is_ok(),
    "a label value: up to 63 letters, digits, `-`, `.` and `_`",
);
const ANNOTATION_KEY: Shape = Shape::Form(
    |it| it.to_lowercase().parse::<LabelKey>().is_ok(),
    "a qualified key",
);

const METADATA: &[Field] = &[
    required(
        "name",
        Shape::Form(|it| it.parse::<ObjectName>().is_ok(), "an object's name"),
    ),
    optional(
        "namespace",
        Shape::Form(
            |it| it.is_empty() || it.parse::<Namespace>().is_ok(),
            "a namespace",
        ),
    ),
    optional("labels", Shape::Table(&LABEL_KEY, &LABEL_VALUE)),
    optional("annotations", Shape::Table(&ANNOTATION_KEY, &TEXT)),
    optional("ownerReferences", Shape::List(&Shape::Object(OWNER))),
    optional("finalizers", Shape::List(&LABEL_KEY)),
    optional("managedFields", Shape::List(&Shape::Any)),
    optional("generation", Shape::Integer),
    optional("deletionGracePeriodSeconds", Shape::Integer),
    optional("creationTimestamp", Shape::Any),
    text("deletionTimestamp"),
    text("generateName"),
    text("resourceVersion"),
    text("selfLink"),
    text("uid"),
];

const FILLED: Shape = Shape::Text(1, usize::MAX);
const OWNER: &[Field] = &[
    required("apiVersion", FILLED),
    required("kind", FILLED),
    required("name", FILLED),
    required("uid", FILLED),
    flag("controller"),
    flag("blockOwnerDeletion"),
];

const OCI_REPOSITORY_SPEC: &[Field] = &[
    required(
        "url",
        Shape::Form(
            |url| url.starts_with("oci://"),
            "a URL that starts with `oci://`",
        ),
    ),
    required("interval", DURATION),
    nullable(optional(
        "timeout",
        Shape::Form(
            |it| is_duration(it) && !it.contains('h'),
            "a duration without `h`",
        ),
    )),
    object(
        "ref",
        &[
            text("digest"),
            text("semver"),
            text("semverFilter"),
            text("tag"),
        ],
    ),
    object(
        "layerSelector",
        &[text("mediaType"), choice("operation", &["extract", "copy"])],
    ),
    nullable(choice("provider", &["generic", "aws", "azure", "gcp"])),
    object("secretRef", REFERENCE),
    object("certSecretRef", REFERENCE),
    object("proxySecretRef", REFERENCE),
    object("verify", VERIFY),
    text("serviceAccountName"),
    code("ignore"),
    flag("insecure"),
    flag("suspend"),
];

const VERIFY: &[Field] = &[
    SIGNER,
    object("secretRef", REFERENCE),
    object("trustedRootSecretRef", REFERENCE),
    optional(
        "matchOIDCIdentity",
        Shape::List(&Shape::Object(&[
            required("issuer", TEXT),
            required("subject", TEXT),
        ])),
    ),
];

const HELM_RELEASE_SPEC: &[Field] = &[
    required("interval", DURATION),
    TIMEOUT,
    object(
        "chart",
        &[
            object("metadata", LABELS_AND_ANNOTATIONS),
            required("spec", Shape::Object(CHART)),
        ],
    ),
    object(
        "chartRef",
        &source_reference(&["OCIRepository", "HelmChart", "ExternalArtifact"]),
    ),
    optional("releaseName", Shape::Text(1, 53)),
    optional("targetNamespace", NAMESPACE),
    optional("storageNamespace", NAMESPACE),
    optional("serviceAccountName", NAME),
    optional("kubeConfig", KUBECONFIG),
    optional("values", Shape::Any),
    optional("valuesFrom", Shape::List(&Shape::Object(VALUES_REFERENCE))),
    optional(
        "dependsOn",
        Shape::List(&Shape::Object(&[
            required("name", TEXT),
            text("namespace"),
            code("readyExpr"),
        ])),
    ),
    optional(
        "postRenderers",
        Shape::List(&Shape::Object(&[object("kustomize", POST_RENDERER)])),
    ),
    choice("postRenderStrategy", &["nohooks", "combined", "separate"]),
    object("commonMetadata", LABELS_AND_ANNOTATIONS),
    object("driftDetection", DRIFT_DETECTION),
    optional(
        "healthCheckExprs",
        Shape::List(&Shape::Object(HEALTH_CHECK)),
    ),
    object(
        "waitStrategy",
        &[required("name", Shape::Choice(&["poller", "legacy"]))],
    ),
    object("install", INSTALL),
    object("upgrade", UPGRADE),
    object("rollback", ROLLBACK),
    object("uninstall", UNINSTALL),
    object("test", TEST),
    optional("maxHistory", Shape::Integer),
    flag("persistentClient"),
    flag("suspend"),
];

const LABELS_AND_ANNOTATIONS: &[Field] = &[
    optional("labels", Shape::Table(&TEXT, &TEXT)),
    optional("annotations", Shape::Table(&TEXT, &TEXT)),
];

const fn source_reference(kinds: &'static [&'static str]) -> [Field; 4] {
    [
        text("apiVersion"),
        required("kind", Shape::Choice(kinds)),
        required("name", NAME),
        optional("namespace", NAMESPACE),
    ]
}

const CHART: &[Field] = &[
    required("chart", Shape::Text(1, 2048)),
    required(
        "sourceRef",
        Shape::Object(&source_reference(&[
            "HelmRepository",
            "GitRepository",
            "Bucket",
        ])),
    ),
    nullable(text("version")),
    optional("interval", DURATION),
    nullable(choice("reconcileStrategy", &["ChartVersion", "Revision"])),
    optional("valuesFiles", TEXTS),
    flag("ignoreMissingValuesFiles"),
    object("verify", &[SIGNER, object("secretRef", REFERENCE)]),
];

const KUBECONFIG: Shape = Shape::Ruled(
    &[
        object("configMapRef", REFERENCE),
        object("secretRef", &[required("name", TEXT), text("key")]),
    ],
    |it| it.at("configMapRef").is_some() != it.at("secretRef").is_some(),
    "it needs exactly one of `secretRef` and `configMapRef`",
);

const VALUES_REFERENCE: &[Field] = &[
    required("kind", Shape::Choice(&["Secret", "ConfigMap"])),
    required("name", NAME),
    optional(
        "valuesKey",
        Shape::Form(
            |it| it.parse::<SecretKey>().is_ok(),
            "a key of a Secret or ConfigMap",
        ),
    ),
    optional(
        "targetPath",
        Shape::Form(is_target_path, "a path such as `pool.zones[0]`"),
    ),
    flag("optional"),
    flag("literal"),
];

fn is_target_path(path: &str) -> bool {
    let is_keys = |keys: &str| {
        keys.chars()
            .all(|c| c.is_ascii_alphanumeric() || "_-.\\/".contains(c))
    };
    let is_index =
        |index: &str| (1..=5).contains(&index.len()) && index.chars().all(|c| c.is_ascii_digit());
    let mut parts = path.split('[');
    (1..=250).contains(&path.len())
        && parts.next().is_some_and(is_keys)
        && parts.all(|part| {
            part.split_once(']')
                .is_some_and(|(index, keys)| is_index(index) && is_keys(keys))
        })
}

const TARGET: Field = object(
    "target",
    &[
        text("group"),
        text("version"),
        text("kind"),
        text("namespace"),
        text("name"),
        text("labelSelector"),
        text("annotationSelector"),
    ],
);

const POST_RENDERER: &[Field] = &[
    optional(
        "patches",
        Shape::List(&Shape::Object(&[required("patch", Shape::Code), TARGET])),
    ),
    optional(
        "images",
        Shape::List(&Shape::Object(&[
            required("name", TEXT),
            text("newName"),
            text("newTag"),
            text("digest"),
        ])),
    ),
];

const DRIFT_DETECTION: &[Field] = &[
    choice("mode", &["enabled", "warn", "disabled"]),
    optional(
        "ignore",
        Shape::List(&Shape::Object(&[required("paths", TEXTS), TARGET])),
    ),
];

const HEALTH_CHECK: &[Field] = &[
    required("apiVersion", TEXT),
    text("kind"),
    required("current", Shape::Code),
    code("inProgress"),
    code("failed"),
];

const STRATEGY: Field = optional(
    "strategy",
    Shape::Ruled(
        &[
            required(
                "name",
                Shape::Choice(&["RemediateOnFailure", "RetryOnFailure"]),
            ),
            optional("retryInterval", DURATION),
        ],
        |it| it.at("retryInterval").is_none() || it.text_at("name") != Some("RemediateOnFailure"),
        "`retryInterval` goes only with `RetryOnFailure`",
    ),
);

const RETRIES: Field = optional("retries", Shape::Integer);

const INSTALL: &[Field] = &[
    TIMEOUT,
    STRATEGY,
    CRDS,
    object(
        "remediation",
        &[
            RETRIES,
            flag("ignoreTestFailures"),
            flag("remediateLastFailure"),
        ],
    ),
    flag("createNamespace"),
    flag("disableHooks"),
    flag("disableOpenAPIValidation"),
    flag("disableSchemaValidation"),
    flag("disableTakeOwnership"),
    flag("disableWait"),
    flag("disableWaitForJobs"),
    flag("replace"),
    flag("serverSideApply"),
    flag("skipCRDs"),
];

const UPGRADE: &[Field] = &[
    TIMEOUT,
    STRATEGY,
    CRDS,
    SERVER_SIDE_APPLY,
    choice("chartNameChangeStrategy", &["InPlaceUpdate", "Reinstall"]),
    object(
        "remediation",
        &[
            RETRIES,
            flag("ignoreTestFailures"),
            flag("remediateLastFailure"),
            choice("strategy", &["rollback", "uninstall"]),
        ],
    ),
    flag("cleanupOnFail"),
    flag("disableHooks"),
    flag("disableOpenAPIValidation"),
    flag("disableSchemaValidation"),
    flag("disableTakeOwnership"),
    flag("disableWait"),
    flag("disableWaitForJobs"),
    flag("force"),
    flag("preserveValues"),
];

const ROLLBACK: &[Field] = &[
    TIMEOUT,
    SERVER_SIDE_APPLY,
    flag("cleanupOnFail"),
    flag("disableHooks"),
    flag("disableWait"),
    flag("disableWaitForJobs"),
    flag("force"),
    flag("recreate"),
];

const UNINSTALL: &[Field] = &[
    TIMEOUT,
    nullable(choice(
        "deletionPropagation",
        &["background", "foreground", "orphan"],
    )),
    flag("disableHooks"),
    flag("disableWait"),
    flag("keepHistory"),
];

const TEST: &[Field] = &[
    TIMEOUT,
    flag("enable"),
    flag("ignoreFailures"),
    optional(
        "filters",
        Shape::List(&Shape::Object(&[required("name", NAME), flag("exclude")])),
    ),
];
