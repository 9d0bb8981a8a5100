//! The JSON keys of the live commands, against `fixtures/released`.

use serde_json::json;

use crate::installation::Installation;
use crate::released::assert_has_released_keys;

#[test]
#[ignore = "needs .ci/rig"]
fn the_live_commands_keep_their_json_keys() {
    let it = Installation::new("released");
    let pool = ["--name", "gpu-l4", "-o", "json"];
    let alone = ["--no-operator", "--no-serving"];
    assert_has_released_keys(
        "create",
        &it.run("create", &[&pool[..], &alone].concat()).json(),
    );

    let pinned = it.request(json!({"pools.0.chart.digest": format!("sha256:{}", "a".repeat(64))}));
    assert_has_released_keys("apply", &it.apply(&pinned, &["-o", "json"]).json());
    assert_has_released_keys("snapshot", &it.run("snapshot", &["-o", "json"]).json());

    it.add(
        "cluster.x-k8s.io/v1beta2",
        "MachinePool",
        "released-gpu-l4",
        json!({"spec.replicas": 1}),
    );
    assert_has_released_keys("status", &it.run("status", &["-o", "json"]).json());
    assert_has_released_keys(
        "delete",
        &it.run("delete", &[&pool[..], &["--force"]].concat()).json(),
    );
}
