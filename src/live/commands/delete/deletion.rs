//! The guards and the writes of one deletion, in their order.

use super::read_ahead::read_ahead;
use super::remains::Remains;
use super::retry::{STUCK, retry_uninstall};
use super::teardown::{STRANDED, Teardown, children, has_lost_controller};
use crate::base::findings::{Code, Report};
use crate::base::kubernetes::Kind;
use crate::base::yaml::Path;
use crate::gitops::plan::compare_pools;
use crate::live::LiveOptions;
use crate::live::guards::{
    Owner, check_full_name, check_is_only_serving, check_models, check_nodes,
    check_nothing_is_served, check_role, check_slice_is_known, check_uninstall,
};
use crate::live::observed::{ClusterState, Observed, Readiness, Stop};
use crate::live::shared::{find_backends, relist_backend, synced};
use crate::live::views::NodeClaimView;
use crate::live::workload::{Workload, controllers};
use crate::live::writes::Decision;
use crate::model::contract::Key;
use crate::model::names::{PoolName, values_secret_of};
use crate::model::request::{Companion, Role};
use crate::rules::manifest::{FoundRelease, MachinePoolView, Manifest, SecretView};

pub(super) struct Deletion<'a> {
    state: &'a ClusterState<'a>,
    workload: Workload<'a>,
    options: &'a LiveOptions,
    owner: Owner<'a>,
    /// Whether serving is what is to go, whatever pools stay.
    ends_serving: bool,
}

impl<'a> Deletion<'a> {
    pub fn new(state: &'a ClusterState<'a>, options: &'a LiveOptions) -> Result<Self, Stop> {
        read_ahead(state, options);
        Ok(Self {
            state,
            workload: Workload::of(state, options)?,
            options,
            owner: Owner::of(state, options),
            ends_serving: false,
        })
    }

    /// Takes the slice and the backend away, and leaves the pools and the operator. Returns false
    /// if there is nothing of it.
    pub fn remove_serving(mut self, decision: &mut Decision) -> Result<bool, Stop> {
        self.ends_serving = true;
        let slice = self.state.companion(Companion::Serving);
        if let Some(slice) = slice {
            self.owner.check(&slice.release, &mut decision.report);
            check_is_only_serving(slice, &mut decision.report);
            if !slice.release.is_being_deleted() {
                check_nothing_is_served(self.workload, self.options, &mut decision.report)?;
            }
            go_on_with(slice, decision);
        }
        let pools = self.remaining(None);
        if let Some(remains) = self.remains(&pools) {
            self.empty_slice(&remains, decision)?;
            // Without a slice of ours, a backend is that of someone else's serving.
            if slice.is_some() {
                self.update_backends(None, &pools, decision)?;
            }
            self.update_companion(Companion::Serving, &pools, decision)?;
            remains.clear(decision)?;
        }
        Ok(slice.is_some() || !decision.writes_nothing())
    }

    /// Reports what speaks against deleting the pool, and returns the claims of its idle nodes.
    pub fn guard(
        &self,
        pool: &FoundRelease,
        is_last: bool,
        decision: &mut Decision,
    ) -> Result<Vec<NodeClaimView>, Stop> {
        let (state, workload, force) = (self.state, self.workload, self.options.force);
        let surroundings = state.surroundings_with(&[])?;
        decision.pools = compare_pools([&pool.surrounded_by(&surroundings)], []);
        let (name, report) = (pool.pool_name(), &mut decision.report);
        let idle = check_nodes(state, workload, pool, force, report);
        check_models(
            state,
            workload,
            (!is_last).then_some(&name),
            self.options,
            report,
        )?;
        check_uninstall(state, pool, report)?;
        idle
    }

    /// Reports what speaks against having Flux prune a companion that runs.
    pub fn guard_pruning(&self, companion: &FoundRelease, report: &mut Report) -> Result<(), Stop> {
        if companion.role == Role::Companion(Companion::Serving) {
            check_slice_is_known(self.state, companion, report)?;
            if let Err(unread) = controllers(self.workload)? {
                self.workload.refuse_deletion(&unread, STRANDED, report);
            }
        }
        check_uninstall(self.state, companion, report)
    }

    /// Returns false, and decides nothing, if the name means nothing and no teardown has begun.
    pub fn remove_pool(&self, name: &PoolName, decision: &mut Decision) -> Result<bool, Stop> {
        let state = self.state;
        let (pool, full_name) = (state.pool(name), name.within(&state.name));
        let release = pool.map_or(full_name.as_str(), FoundRelease::name);
        let objects = self.objects_of(release);
        match pool {
            Some(pool) if pool.release.is_being_deleted() => {}
            Some(pool) => {
                let idle = self.guard(pool, self.remaining(Some(pool)).is_empty(), decision)?;
                // The pool's uninstall takes all nodes, so force needs no right to delete claims.
                for claim in idle.iter().filter(|_| !self.options.force) {
                    decision.remove_from_workload(claim);
                }
            }
            None => check_full_name(state, name)?,
        }
        let objects = objects?;
        if objects.is_empty() && !self.has_begun_teardown()? {
            // The MachinePool outlasts the release by minutes, and can be waited for.
            let machines = state.get::<MachinePoolView>(release)?.if_readable();
            return Ok(machines.is_some_and(|pool| pool.is_being_deleted()));
        }

        let companions = Companion::ALL
            .iter()
            .filter_map(|companion| state.companion(*companion));
        for found in pool.into_iter().chain(companions) {
            go_on_with(found, decision);
        }
        self.update_shared(pool, decision)?;
        for object in &objects {
            self.owner.check(object, &mut decision.report);
            check_role(object, Role::Pool, &mut decision.report);
            decision.remove(object);
        }
        self.check_secret_is_seen(pool, release, decision)?;
        self.clear_remains(pool, decision)?;
        Ok(true)
    }

    /// Whether the cluster has no pool, and something shows that its companions were being removed.
    /// A slice that is whole may well have been installed by itself.
    fn has_begun_teardown(&self) -> Result<bool, Stop> {
        let state = self.state;
        if state.pools().next().is_some() {
            return Ok(false);
        }
        if let Some(slice) = state.companion(Companion::Serving) {
            let may_go = self.remains(&[]).is_some();
            return Ok(may_go && (slice.release.is_being_deleted() || has_lost_controller(state)?));
        }
        let mut leftovers = Decision::default();
        self.update_backends(None, &[], &mut leftovers)?;
        self.update_companion(Companion::Serving, &[], &mut leftovers)?;
        self.clear_remains(None, &mut leftovers)?;
        let operator = state.companion(Companion::Operator);
        if operator.is_none() {
            self.update_companion(Companion::Operator, &[], &mut leftovers)?;
        }
        Ok(!leftovers.writes_nothing()
            || operator.is_some_and(|operator| operator.release.is_being_deleted())
            || !children(state)?.is_empty())
    }

    fn check_secret_is_seen(
        &self,
        pool: Option<&FoundRelease>,
        release: &str,
        decision: &mut Decision,
    ) -> Result<(), Stop> {
        let name = values_secret_of(release);
        if let Observed::Forbidden(read) = self.state.get::<SecretView>(&name)? {
            // A pool that does not refer to one seldom has one.
            let mut inputs = pool.iter().flat_map(|found| &found.inputs);
            let is_likely = inputs.any(|input| input.reference.name().as_str() == name);
            decision
                .leave_unseen(
                    format_args!("Secret {name}"),
                    self.state.seen.why_unread(&read),
                )
                .warn_only_if(!is_likely);
        }
        Ok(())
    }

    /// The objects that are named after a pool's release, less those that another release uses.
    fn objects_of(&self, release: &str) -> Result<Vec<Manifest>, Stop> {
        let state = self.state;
        let secret = self.owner.secret_of(state, release)?;
        // The HelmRelease goes last. As long as it is there, a run that was cut off finds the pool.
        let objects = [
            state.flux_object(Kind::OciRepository, release),
            secret.as_deref(),
            state.flux_object(Kind::HelmRelease, release),
        ];
        let is_shared = |object: &Manifest| {
            let mut others = state.pools().filter(|other| other.name() != release);
            others.any(|other| other.objects().any(|used| used.is_same_object(object)))
        };
        let own = objects
            .into_iter()
            .flatten()
            .filter(|object| !is_shared(object));
        Ok(own.cloned().collect())
    }

    fn remaining(&self, deleted: Option<&FoundRelease>) -> Vec<&'a FoundRelease> {
        let stays = |pool: &&FoundRelease| deleted.is_none_or(|it| it.name() != pool.name());
        self.state.pools().filter(stays).collect()
    }

    /// `None` if the cluster keeps a slice, or is gone itself.
    fn remains(&self, remaining: &[&FoundRelease]) -> Option<Remains<'a>> {
        let slice = self.state.companion(Companion::Serving);
        let keeps_slice = self.is_still_needed(Companion::Serving, remaining)
            || slice.is_some_and(|slice| !self.owner.owns(&slice.release));
        (self.state.cluster.is_some() && !keeps_slice).then_some(Remains {
            state: self.state,
            workload: self.workload,
            options: self.options,
            slice,
        })
    }

    /// Brings the backend and the companions in line with all pools but `deleted`.
    pub fn update_shared(
        &self,
        deleted: Option<&FoundRelease>,
        decision: &mut Decision,
    ) -> Result<(), Stop> {
        let (state, workload, options) = (self.state, self.workload, self.options);
        let remaining = self.remaining(deleted);
        let remains = self.remains(&remaining);
        let going = remains.filter(|remains| remains.slice.is_some());
        if let Some(remains) = &going {
            if deleted.is_none_or(|pool| pool.release.is_being_deleted()) {
                check_models(state, workload, None, options, &mut decision.report)?;
            }
            self.empty_slice(remains, decision)?;
        }
        // Once the slice is empty, it goes last, since it tells a later run where to go on.
        let is_emptied = going.is_some() && workload.has_access();
        if is_emptied {
            self.update_companion(Companion::Operator, &remaining, decision)?;
        }
        self.update_backends(deleted, &remaining, decision)?;
        self.update_companion(Companion::Serving, &remaining, decision)?;
        if !is_emptied {
            self.update_companion(Companion::Operator, &remaining, decision)?;
        }
        Ok(())
    }

    fn empty_slice(&self, remains: &Remains<'_>, decision: &mut Decision) -> Result<(), Stop> {
        let (state, workload, options) = (self.state, self.workload, self.options);
        let Some(slice) = remains.slice else {
            return Ok(());
        };
        if !slice.release.is_being_deleted() {
            check_slice_is_known(state, slice, &mut decision.report)?;
        }
        Teardown {
            state,
            workload,
            options,
            slice,
        }
        .decide(decision)?;
        remains.mark_gateway_api(decision)
    }

    /// Clears what the slice leaves on the workload cluster, if no pool but `deleted` is left.
    pub fn clear_remains(
        &self,
        deleted: Option<&FoundRelease>,
        decision: &mut Decision,
    ) -> Result<(), Stop> {
        match self.remains(&self.remaining(deleted)) {
            Some(remains) => remains.clear(decision),
            None => Ok(()),
        }
    }

    fn update_backends(
        &self,
        deleted: Option<&FoundRelease>,
        remaining: &[&FoundRelease],
        decision: &mut Decision,
    ) -> Result<(), Stop> {
        let state = self.state;
        let Some(cluster) = &state.cluster else {
            return Ok(());
        };
        let mut pools = deleted.iter().chain(remaining);
        let organization = pools
            .find_map(|pool| pool.value_of(Key::Organization))
            .or(cluster.effective_organization())
            .unwrap_or(&state.namespace);
        let backends = find_backends(state.seen, &state.name, Some(organization), self.options)?;
        if let Observed::Forbidden(read) = &backends {
            // Without a slice there is seldom a backend, so an account need not be able to look.
            let slice = state.companion(Companion::Serving);
            decision
                .leave_unseen("the backend", state.seen.why_unread(read))
                .warn_only_if(slice.is_none_or(|slice| slice.release.is_being_deleted()));
        }
        for backend in backends.if_readable().iter().flatten() {
            if !self.owner.owns(&backend.0) {
                continue;
            }
            if self.is_still_needed(Companion::Serving, remaining) {
                relist_backend(backend, remaining, decision);
            } else {
                decision.remove(&backend.0);
            }
        }
        Ok(())
    }

    fn update_companion(
        &self,
        companion: Companion,
        remaining: &[&FoundRelease],
        decision: &mut Decision,
    ) -> Result<(), Stop> {
        let state = self.state;
        let name = companion.release_name(&state.name);
        let release = state.flux_object(Kind::HelmRelease, name.as_str());
        let source = state.flux_object(Kind::OciRepository, name.as_str());
        let is_foreign = release.is_some_and(|release| !self.owner.owns(release));
        if is_foreign || self.is_still_needed(companion, remaining) {
            let wanted = synced(
                state,
                companion,
                remaining,
                self.owner,
                &mut decision.report,
            );
            if let Some(wanted) = wanted {
                decision.put(release, wanted.release.node.to_value());
            }
            return Ok(());
        }
        if let Some(found) = state.companion(companion)
            && !found.release.is_being_deleted()
        {
            check_uninstall(state, found, &mut decision.report)?;
        }
        let objects = match companion {
            Companion::Serving if self.workload.has_access() => [source, release],
            _ => [release, source],
        };
        for object in objects.into_iter().flatten() {
            if self.owner.owns(object) {
                decision.remove(object);
            }
        }
        Ok(())
    }

    fn is_still_needed(&self, companion: Companion, remaining: &[&FoundRelease]) -> bool {
        if self.ends_serving {
            return companion != Companion::Serving;
        }
        !remaining.is_empty()
            || self
                .state
                .companion(companion)
                .is_some_and(|found| companion.outlives_pools(found))
    }
}

/// Says that a release is being deleted already, and helps that along.
fn go_on_with(found: &FoundRelease, decision: &mut Decision) {
    if found.release.is_being_deleted() {
        let message = format!("{} is {}", found.name(), Readiness::of(found).message);
        let help = match found.release.uninstall_failure() {
            Some(_) => STUCK,
            None => "wait until Flux has uninstalled it",
        };
        decision
            .report
            .warning(Code::BeingDeleted, Path::ROOT, message)
            .help(help);
        retry_uninstall(&found.release, decision);
    }
}
