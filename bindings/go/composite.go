package gpupool

import "context"

// ReconcileComposite decides the objects and the status of a Crossplane composite whose spec is a request.
//
// observed has the objects that it has composed so far, by Crossplane's names for them. found has the answers to what an
// earlier call has Required. After an error, nothing must be applied or deleted.
func (c *Composer) ReconcileComposite(ctx context.Context, composite Object, observed map[string]Object, found []Object) (*Reconciled, error) {
	return call[*Reconciled](ctx, c, "reconcileComposite", arguments{"composite": composite, "observed": observed, "found": found})
}
