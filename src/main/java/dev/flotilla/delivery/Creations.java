package dev.flotilla.delivery;

import dev.flotilla.api.core.ApiException;
import dev.flotilla.api.core.Key;
import dev.flotilla.api.core.ResourceType;
import dev.flotilla.api.core.Unstructured;
import dev.flotilla.api.work.Work;
import dev.flotilla.kube.cache.Store;
import dev.flotilla.kube.client.Request;
import dev.flotilla.kube.runtime.Run;
import dev.flotilla.member.MemberConnection;
import tools.jackson.databind.node.ObjectNode;

/** Makes a copy: a first one, or one in place of a copy that cannot be changed into what is wanted. */
final class Creations {
    private Creations() {}

    static Unstructured write(Store<Unstructured> store, Work work, ObjectNode object, Run run) {
        try {
            return store.create(object, run);
        } catch (ApiException refusal) {
            ObjectNode modest = HubChoices.leftToMember(work, object);
            if (!refusal.invalid() || modest.equals(object)) {
                throw refusal;
            }
            return store.create(modest, run);
        }
    }

    /**
     * Deletes a copy that {@link Recreation} allows to be made anew, and leaves what it owns for its successor to adopt.
     *
     * @return false, with nothing deleted, if the member would not take the successor either
     */
    static boolean makeWay(MemberConnection.Copies copies, WorkItem item, Unstructured copy) {
        ResourceType type = copies.informer().type();
        ObjectNode successor = HubChoices.leftToMember(item.work(), MemberObjects.desired(item));
        try {
            copies.server()
                    .send(Request.of(Request.Verb.POST, type, new Key(copy.key().namespace(), ""), successor)
                            .with("dryRun", "All"));
        } catch (ApiException refusal) {
            // The name is checked last, so a conflict means that all else is in order.
            if (!refusal.conflict()) {
                return false;
            }
        }
        copies.server()
                .delete(type, copy.key(), copy.metadata().uid(), copy.metadata().resourceVersion(), "Orphan");
        return true;
    }
}
