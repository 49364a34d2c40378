package dev.flotilla.delivery;

import dev.flotilla.api.core.ApiException;
import dev.flotilla.api.core.FieldChange;
import dev.flotilla.api.core.Meta;
import dev.flotilla.api.core.NotReadyException;
import dev.flotilla.api.core.ObjectId;
import dev.flotilla.api.core.Unstructured;
import dev.flotilla.api.work.Drift;
import dev.flotilla.kube.cache.Store;
import dev.flotilla.kube.client.Request;
import dev.flotilla.kube.runtime.Run;
import dev.flotilla.member.MemberConnection;
import java.util.List;
import java.util.Optional;
import tools.jackson.databind.node.ObjectNode;

/** Changes a member's object by server-side apply, so that what its controllers write stays. */
final class Updates {
    private static final int INTERNAL_ERROR = 500;

    private Updates() {}

    /** The object with its managed fields. */
    static ObjectNode inspect(Store<Unstructured> store, Unstructured observed) {
        ObjectNode live = store.inspect(observed.key());
        if (!live.at("/metadata/resourceVersion")
                .asString("")
                .equals(observed.metadata().resourceVersion())) {
            throw new NotReadyException(observed + " is newer in the member than in the cache");
        }
        return live;
    }

    static Unstructured write(
            Store<Unstructured> store, Unstructured observed, Ownership ownership, ObjectNode object, Run run) {
        Meta handedOver = store.patch(observed, ownership.patch(), run).metadata();
        ObjectNode desired = object.deepCopy();
        // With the UID, an object that has just been deleted is not made again.
        desired.withObjectProperty("metadata")
                .put("resourceVersion", handedOver.resourceVersion())
                .put("uid", handedOver.uid());
        // An apply refuses an unknown field or a repeated variable, which Kubernetes otherwise accepts. It does so with
        // the code of any passing trouble, and so is tried twice.
        return applied(store, desired, run)
                .or(() -> applied(store, desired, run))
                .orElseGet(() -> store.replace(ownership.merged(desired), run));
    }

    /** What the member says that the write would change, but for our own marks. Nothing is stored. */
    static List<Drift> preview(MemberConnection.Copies copies, ObjectNode live, ObjectNode next) {
        ObjectNode tried = copies.server()
                .send(Request.of(
                                Request.Verb.PUT,
                                copies.informer().type(),
                                ObjectId.of(live).key(),
                                next)
                        .with("dryRun", "All"));
        return FieldChange.between(content(live), content(tried)).stream()
                .map(change -> new Drift(change.path(), "", change.to(), change.from()))
                .toList();
    }

    private static ObjectNode content(ObjectNode object) {
        ObjectNode content = object.deepCopy().without("status");
        ObjectNode metadata = content.withObjectProperty("metadata").retain("labels", "annotations");
        for (String marks : List.of("labels", "annotations")) {
            metadata.withObjectProperty(marks)
                    .properties()
                    .removeIf(mark -> mark.getKey().contains("karmada.io/")
                            || mark.getKey().startsWith("flotilla.dev/"));
        }
        return content;
    }

    private static Optional<Unstructured> applied(Store<Unstructured> store, ObjectNode desired, Run run) {
        try {
            return Optional.of(store.apply(desired, run));
        } catch (ApiException refusal) {
            if (refusal.code() != INTERNAL_ERROR) {
                throw refusal;
            }
            return Optional.empty();
        }
    }
}
