package dev.flotilla.detector;

import dev.flotilla.api.core.Key;
import dev.flotilla.api.core.ObjectId;
import dev.flotilla.api.core.Scope;
import dev.flotilla.api.core.Unstructured;
import dev.flotilla.api.policy.Claim;
import dev.flotilla.api.policy.OverridePolicy;
import dev.flotilla.api.policy.Policy;
import dev.flotilla.kube.cache.Index;
import dev.flotilla.kube.cache.Store;
import dev.flotilla.kube.hub.Templates;
import java.util.List;

/** {@link Detection} on the hub's caches, and the templates that each policy holds. */
public final class Claims {
    private final Detection detection;
    private final Index<Unstructured, Key, ObjectId> claimed;

    public Claims(Templates templates, Store<Policy> policies, Store<OverridePolicy> overrides, Scope scope) {
        var index = new PolicyIndex();
        policies.indexWith(change -> {
            if (change.after() == null) {
                index.remove(change.latest().key());
            } else {
                index.put(change.latest());
            }
        });
        detection = new Detection(scope, index, key -> overrides.find(key).isPresent());
        claimed = templates.index(template ->
                Claim.on(template.metadata()).map(Claim::policy).stream().toList());
    }

    public Detection detection() {
        return detection;
    }

    /** The templates that carry any claim. */
    List<ObjectId> all() {
        return claimed.all();
    }

    /** The templates that carry the policy's claim. */
    List<ObjectId> of(Key policy) {
        return claimed.get(policy);
    }
}
