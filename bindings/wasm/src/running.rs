//! The operations on a live cluster. Each starts a run, which stays in this instance, and `next`
//! goes on with it.

use std::cell::RefCell;
use std::time::{Duration, UNIX_EPOCH};

use gpu_pool_composer::internal::wire::{self, HostReply, HostStep};
use gpu_pool_composer::live::{self, LiveOptions, Reply, Run};
use gpu_pool_composer::names::{Namespace, PoolName};
use gpu_pool_composer::request::Request;

use crate::answer::{Failure, Outcome, done};
use crate::arguments::Arguments;

type Advance = Box<dyn FnMut(Reply, Duration) -> Outcome>;

thread_local! {
    static RUN: RefCell<Option<Advance>> = const { RefCell::new(None) };
}

fn start<T: 'static>(
    call: &Arguments<'_>,
    run: Run<T>,
    answer: impl Fn(T) -> Outcome + 'static,
) -> Outcome {
    let mut run = run
        .with_access(call.get::<Option<_>>("workloadAccess")?.unwrap_or_default())
        .with_dry_run(call.get::<Option<_>>("dryRun")?.unwrap_or_default())
        .with_timeout(milliseconds(call, "timeoutMillis")?);
    if let Some(now) = UNIX_EPOCH.checked_add(milliseconds(call, "unixMillis")?) {
        run = run.with_time(now);
    }
    let advance = move |reply, elapsed| match HostStep::of(run.next(reply, elapsed)) {
        Ok(mut step) => {
            step.cluster = run.workload_cluster().cloned();
            Err(Failure::Step(Box::new(step)))
        }
        Err(outcome) => answer(outcome?),
    };
    RUN.with_borrow_mut(|running| running.insert(Box::new(advance))(Reply::Ready, Duration::ZERO))
}

pub fn next(call: &Arguments<'_>) -> Outcome {
    let reply = call.get::<HostReply>("reply")?.into_reply();
    let reply =
        reply.ok_or_else(|| Failure::Invalid("reply: some content is not base64".into()))?;
    let elapsed = milliseconds(call, "elapsedMillis")?;
    RUN.with_borrow_mut(|running| match running {
        Some(advance) => advance(reply, elapsed),
        None => Err(Failure::Invalid("op: no live call has been started".into())),
    })
}

fn milliseconds(call: &Arguments<'_>, name: &str) -> Result<Duration, Failure> {
    Ok(Duration::from_millis(
        call.get::<Option<_>>(name)?.unwrap_or_default(),
    ))
}

pub fn create_node_pool(call: &Arguments<'_>) -> Outcome {
    let run = live::create_node_pool(
        &call.of_tool()?,
        &call.get("options")?,
        &call.tool_inputs()?,
    );
    start(call, run, |result| {
        done(wire::CreatedWithSecrets::from(result))
    })
}

pub fn delete_node_pool(call: &Arguments<'_>) -> Outcome {
    let run = live::delete_node_pool(
        &call.of_tool()?,
        &call.get("options")?,
        &call.tool_inputs()?,
    );
    start(call, run, done)
}

pub fn list_node_pools(call: &Arguments<'_>) -> Outcome {
    let run = live::list_node_pools(
        &call.of_tool()?,
        &call.get("options")?,
        &call.tool_inputs()?,
    );
    start(call, run, done)
}

pub fn enable_model_serving(call: &Arguments<'_>) -> Outcome {
    let run = live::enable_model_serving(
        &call.of_tool()?,
        &call.get("options")?,
        &call.tool_inputs()?,
    );
    start(call, run, done)
}

pub fn disable_model_serving(call: &Arguments<'_>) -> Outcome {
    let run = live::disable_model_serving(&call.of_tool()?, &call.get("options")?);
    start(call, run, done)
}

pub fn clear_gone_cluster(call: &Arguments<'_>) -> Outcome {
    let run = live::clear_gone_cluster(&call.get("target")?, &call.get("options")?);
    start(call, run, done)
}

pub fn apply(call: &Arguments<'_>) -> Outcome {
    let mut requests = Vec::new();
    for source in call.requests()? {
        requests.extend(Request::read(&source)?);
    }
    let options: LiveOptions = call.get("options")?;
    let options = options.with_prices(&call.prices()?.unwrap_or_default());
    start(call, live::apply(&requests, &options), done)
}

pub fn snapshot(call: &Arguments<'_>) -> Outcome {
    let run = live::snapshot(&call.get("target")?, &call.get("options")?);
    start(call, run, |snapshot| {
        done(wire::RequestsJson::from(&snapshot))
    })
}

pub fn cluster_status(call: &Arguments<'_>) -> Outcome {
    let pool: Option<PoolName> = call.get("pool")?;
    start(
        call,
        live::cluster_status(&call.get("target")?, pool.as_ref()),
        done,
    )
}

pub fn fleet_status(call: &Arguments<'_>) -> Outcome {
    let (namespace, prices): (Option<Namespace>, _) = (call.get("namespace")?, call.prices()?);
    start(
        call,
        live::fleet_status(namespace.as_ref()),
        move |fleet| match &prices {
            Some(prices) => done(fleet.with_prices(prices)),
            None => done(fleet),
        },
    )
}

pub fn removal(call: &Arguments<'_>) -> Outcome {
    start(
        call,
        live::removal(&call.get("target")?, &call.get("pool")?),
        done,
    )
}
