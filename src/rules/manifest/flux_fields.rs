//! The fields of Flux 2.9's HelmRelease and OCIRepository, as the API server checks them.
//!
//! The test `shape::` of the real tests holds this table to the CRDs of Flux 2.8.

use crate::base::yaml::Node;
use crate::model::names::{LabelKey, LabelValue, Namespace, ObjectName, SecretKey, is_duration};

#[derive(Clone, Copy)]
pub(crate) enum FieldShape {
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
    List(&'static FieldShape),
    /// A map with any keys of the first shape, and values of the second.
    Table(&'static FieldShape, &'static FieldShape),
    Object(&'static [FluxField]),
    /// An object that must also pass the test, and the message if it does not.
    Ruled(&'static [FluxField], fn(&Node) -> bool, &'static str),
}

#[derive(Clone, Copy)]
pub(crate) struct FluxField {
    pub key: &'static str,
    pub shape: FieldShape,
    pub presence: Necessity,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Necessity {
    Required,
    /// It may be left out. Flux applies on the server's side, where it may not be null.
    Optional,
    /// It may be null too, because the server has a default for it.
    Nullable,
}

const fn nullable(field: FluxField) -> FluxField {
    FluxField {
        presence: Necessity::Nullable,
        ..field
    }
}

const fn optional(key: &'static str, shape: FieldShape) -> FluxField {
    FluxField {
        key,
        shape,
        presence: Necessity::Optional,
    }
}

const fn required(key: &'static str, shape: FieldShape) -> FluxField {
    FluxField {
        key,
        shape,
        presence: Necessity::Required,
    }
}

const fn flag(key: &'static str) -> FluxField {
    optional(key, FieldShape::Flag)
}

const fn text(key: &'static str) -> FluxField {
    optional(key, TEXT)
}

const fn code(key: &'static str) -> FluxField {
    optional(key, FieldShape::Code)
}

const fn choice(key: &'static str, choices: &'static [&'static str]) -> FluxField {
    optional(key, FieldShape::Choice(choices))
}

const fn object(key: &'static str, fields: &'static [FluxField]) -> FluxField {
    optional(key, FieldShape::Object(fields))
}

const TEXT: FieldShape = FieldShape::Text(0, usize::MAX);
const TEXTS: FieldShape = FieldShape::List(&TEXT);
const NAME: FieldShape = FieldShape::Text(1, 253);
const NAMESPACE: FieldShape = FieldShape::Text(1, 63);
const DURATION: FieldShape = FieldShape::Form(is_duration, "a duration such as `10m`");
const TIMEOUT: FluxField = optional("timeout", DURATION);
const REFERENCE: &[FluxField] = &[required("name", TEXT)];
const SERVER_SIDE_APPLY: FluxField = choice("serverSideApply", &["enabled", "disabled", "auto"]);
const CRDS: FluxField = choice("crds", &["Skip", "Create", "CreateReplace"]);
const SIGNER: FluxField = nullable(choice("provider", &["cosign", "notation"]));

pub(crate) const HELM_RELEASE: &[FluxField] = &envelope(HELM_RELEASE_SPEC);
pub(crate) const OCI_REPOSITORY: &[FluxField] = &envelope(OCI_REPOSITORY_SPEC);

const fn envelope(spec: &'static [FluxField]) -> [FluxField; 5] {
    [
        // These two get messages of their own.
        optional("apiVersion", FieldShape::Any),
        optional("kind", FieldShape::Any),
        required("metadata", FieldShape::Object(METADATA)),
        object("spec", spec),
        optional("status", FieldShape::Any),
    ]
}

const LABEL_KEY: FieldShape =
    FieldShape::Form(|text| text.parse::<LabelKey>().is_ok(), "a qualified key");
const LABEL_VALUE: FieldShape = FieldShape::Form(
    |text| text.parse::<LabelValue>().is_ok(),
    "a label value: up to 63 letters, digits, `-`, `.` and `_`",
);
const ANNOTATION_KEY: FieldShape = FieldShape::Form(
    |it| it.to_lowercase().parse::<LabelKey>().is_ok(),
    "a qualified key",
);

const METADATA: &[FluxField] = &[
    required(
        "name",
        FieldShape::Form(
            |text| text.parse::<ObjectName>().is_ok(),
            "an object's name",
        ),
    ),
    optional(
        "namespace",
        FieldShape::Form(
            |text| text.is_empty() || text.parse::<Namespace>().is_ok(),
            "a namespace",
        ),
    ),
    optional("labels", FieldShape::Table(&LABEL_KEY, &LABEL_VALUE)),
    optional("annotations", FieldShape::Table(&ANNOTATION_KEY, &TEXT)),
    optional(
        "ownerReferences",
        FieldShape::List(&FieldShape::Object(OWNER)),
    ),
    optional("finalizers", FieldShape::List(&LABEL_KEY)),
    optional("managedFields", FieldShape::List(&FieldShape::Any)),
    optional("generation", FieldShape::Integer),
    optional("deletionGracePeriodSeconds", FieldShape::Integer),
    optional("creationTimestamp", FieldShape::Any),
    text("deletionTimestamp"),
    text("generateName"),
    text("resourceVersion"),
    text("selfLink"),
    text("uid"),
];

const FILLED: FieldShape = FieldShape::Text(1, usize::MAX);
const OWNER: &[FluxField] = &[
    required("apiVersion", FILLED),
    required("kind", FILLED),
    required("name", FILLED),
    required("uid", FILLED),
    flag("controller"),
    flag("blockOwnerDeletion"),
];

const OCI_REPOSITORY_SPEC: &[FluxField] = &[
    required(
        "url",
        FieldShape::Form(
            |url| url.starts_with("oci://"),
            "a URL that starts with `oci://`",
        ),
    ),
    required("interval", DURATION),
    nullable(optional(
        "timeout",
        FieldShape::Form(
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

const VERIFY: &[FluxField] = &[
    SIGNER,
    object("secretRef", REFERENCE),
    object("trustedRootSecretRef", REFERENCE),
    optional(
        "matchOIDCIdentity",
        FieldShape::List(&FieldShape::Object(&[
            required("issuer", TEXT),
            required("subject", TEXT),
        ])),
    ),
];

const HELM_RELEASE_SPEC: &[FluxField] = &[
    required("interval", DURATION),
    TIMEOUT,
    object(
        "chart",
        &[
            object("metadata", LABELS_AND_ANNOTATIONS),
            required("spec", FieldShape::Object(CHART)),
        ],
    ),
    object(
        "chartRef",
        &source_reference(&["OCIRepository", "HelmChart", "ExternalArtifact"]),
    ),
    optional("releaseName", FieldShape::Text(1, 53)),
    optional("targetNamespace", NAMESPACE),
    optional("storageNamespace", NAMESPACE),
    optional("serviceAccountName", NAME),
    optional("kubeConfig", KUBECONFIG),
    optional("values", FieldShape::Any),
    optional(
        "valuesFrom",
        FieldShape::List(&FieldShape::Object(VALUES_REFERENCE)),
    ),
    optional(
        "dependsOn",
        FieldShape::List(&FieldShape::Object(&[
            required("name", TEXT),
            text("namespace"),
            code("readyExpr"),
        ])),
    ),
    optional(
        "postRenderers",
        FieldShape::List(&FieldShape::Object(&[object("kustomize", POST_RENDERER)])),
    ),
    choice("postRenderStrategy", &["nohooks", "combined", "separate"]),
    object("commonMetadata", LABELS_AND_ANNOTATIONS),
    object("driftDetection", DRIFT_DETECTION),
    optional(
        "healthCheckExprs",
        FieldShape::List(&FieldShape::Object(HEALTH_CHECK)),
    ),
    object(
        "waitStrategy",
        &[required("name", FieldShape::Choice(&["poller", "legacy"]))],
    ),
    object("install", INSTALL),
    object("upgrade", UPGRADE),
    object("rollback", ROLLBACK),
    object("uninstall", UNINSTALL),
    object("test", TEST),
    optional("maxHistory", FieldShape::Integer),
    flag("persistentClient"),
    flag("suspend"),
];

const LABELS_AND_ANNOTATIONS: &[FluxField] = &[
    optional("labels", FieldShape::Table(&TEXT, &TEXT)),
    optional("annotations", FieldShape::Table(&TEXT, &TEXT)),
];

const fn source_reference(kinds: &'static [&'static str]) -> [FluxField; 4] {
    [
        text("apiVersion"),
        required("kind", FieldShape::Choice(kinds)),
        required("name", NAME),
        optional("namespace", NAMESPACE),
    ]
}

const CHART: &[FluxField] = &[
    required("chart", FieldShape::Text(1, 2048)),
    required(
        "sourceRef",
        FieldShape::Object(&source_reference(&[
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

const KUBECONFIG: FieldShape = FieldShape::Ruled(
    &[
        object("configMapRef", REFERENCE),
        object("secretRef", &[required("name", TEXT), text("key")]),
    ],
    |it| it.at("configMapRef").is_some() != it.at("secretRef").is_some(),
    "it needs exactly one of `secretRef` and `configMapRef`",
);

const VALUES_REFERENCE: &[FluxField] = &[
    required("kind", FieldShape::Choice(&["Secret", "ConfigMap"])),
    required("name", NAME),
    optional(
        "valuesKey",
        FieldShape::Form(
            |text| text.parse::<SecretKey>().is_ok(),
            "a key of a Secret or ConfigMap",
        ),
    ),
    optional(
        "targetPath",
        FieldShape::Form(is_target_path, "a path such as `pool.zones[0]`"),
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

const TARGET: FluxField = object(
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

const POST_RENDERER: &[FluxField] = &[
    optional(
        "patches",
        FieldShape::List(&FieldShape::Object(&[
            required("patch", FieldShape::Code),
            TARGET,
        ])),
    ),
    optional(
        "images",
        FieldShape::List(&FieldShape::Object(&[
            required("name", TEXT),
            text("newName"),
            text("newTag"),
            text("digest"),
        ])),
    ),
];

const DRIFT_DETECTION: &[FluxField] = &[
    choice("mode", &["enabled", "warn", "disabled"]),
    optional(
        "ignore",
        FieldShape::List(&FieldShape::Object(&[required("paths", TEXTS), TARGET])),
    ),
];

const HEALTH_CHECK: &[FluxField] = &[
    required("apiVersion", TEXT),
    text("kind"),
    required("current", FieldShape::Code),
    code("inProgress"),
    code("failed"),
];

const STRATEGY: FluxField = optional(
    "strategy",
    FieldShape::Ruled(
        &[
            required(
                "name",
                FieldShape::Choice(&["RemediateOnFailure", "RetryOnFailure"]),
            ),
            optional("retryInterval", DURATION),
        ],
        |it| it.at("retryInterval").is_none() || it.text_at("name") != Some("RemediateOnFailure"),
        "`retryInterval` goes only with `RetryOnFailure`",
    ),
);

const RETRIES: FluxField = optional("retries", FieldShape::Integer);

const INSTALL: &[FluxField] = &[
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

const UPGRADE: &[FluxField] = &[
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

const ROLLBACK: &[FluxField] = &[
    TIMEOUT,
    SERVER_SIDE_APPLY,
    flag("cleanupOnFail"),
    flag("disableHooks"),
    flag("disableWait"),
    flag("disableWaitForJobs"),
    flag("force"),
    flag("recreate"),
];

const UNINSTALL: &[FluxField] = &[
    TIMEOUT,
    nullable(choice(
        "deletionPropagation",
        &["background", "foreground", "orphan"],
    )),
    flag("disableHooks"),
    flag("disableWait"),
    flag("keepHistory"),
];

const TEST: &[FluxField] = &[
    TIMEOUT,
    flag("enable"),
    flag("ignoreFailures"),
    optional(
        "filters",
        FieldShape::List(&FieldShape::Object(&[
            required("name", NAME),
            flag("exclude"),
        ])),
    ),
];
