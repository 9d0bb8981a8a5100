# Health checks for Flux's two kinds, as a patch of Argo CD's ConfigMap argocd-cm. They hold for every HelmRelease and
# OCIRepository that this Argo CD shows.
#
# Argo CD's own checks ignore generations, fail a sync while Flux merely waits, and never end one for a suspended release.
apiVersion: v1
kind: ConfigMap
metadata:
  name: argocd-cm
  namespace: argocd
data:
  resource.customizations.health.helm.toolkit.fluxcd.io_HelmRelease: |
    -- Any other answer would keep the sync open, and so keep out the commit that resumes the release.
    if obj.spec.suspend then
      return {status = "Healthy", message = "suspended"}
    end
    local waits = {SourceNotReady = true, DependencyNotReady = true, ArtifactFailed = true}
    local current = {}
    for _, condition in ipairs((obj.status or {}).conditions or {}) do
      if condition.observedGeneration == obj.metadata.generation then
        current[condition.type] = condition
      end
    end
    local ready, work = current.Ready, current.Reconciling
    if ready == nil then
      return {status = "Progressing", message = "waiting for Flux"}
    elseif ready.status == "False" and not waits[ready.reason] then
      return {status = "Degraded", message = ready.message}
    elseif ready.status == "True" and not (work and work.status == "True") then
      return {status = "Healthy", message = ready.message}
    end
    return {status = "Progressing", message = ready.message}
  resource.customizations.health.source.toolkit.fluxcd.io_OCIRepository: |
    -- Argo CD leaves another writer's range in place when it takes a source over.
    local ref = obj.spec.ref or {}
    local isOfCluster = (obj.metadata.labels or {})["giantswarm.io/cluster"] ~= nil
    if isOfCluster and (ref.tag or "") ~= "" and (ref.semver or "") ~= "" and (ref.digest or "") == "" then
      return {status = "Degraded", message = "spec.ref.semver beats the tag, so the chart is not pinned; remove it"}
    end
    if obj.spec.suspend then
      return {status = "Healthy", message = "suspended"}
    end
    for _, condition in ipairs((obj.status or {}).conditions or {}) do
      if condition.type == "Ready" and condition.observedGeneration == obj.metadata.generation then
        local health = {True = "Healthy", False = "Degraded"}
        return {status = health[condition.status] or "Progressing", message = condition.message}
      end
    end
    return {status = "Progressing", message = "waiting for Flux"}
