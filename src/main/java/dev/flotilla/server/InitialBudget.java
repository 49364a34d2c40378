package dev.flotilla.server;

import dev.flotilla.api.core.Annotations;
import dev.flotilla.api.core.ApiException;
import dev.flotilla.api.core.Key;
import dev.flotilla.api.core.Kinds;
import dev.flotilla.api.core.Meta;
import dev.flotilla.api.core.Names;
import dev.flotilla.api.core.NotReadyException;
import dev.flotilla.api.core.ResourceType;
import dev.flotilla.api.json.Json;
import dev.flotilla.api.policy.DeletionBudget;
import dev.flotilla.kube.client.ApiServer;
import java.util.List;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.node.ObjectNode;

/** Gives a new hub a deletion budget, once. A hub that Flotilla has been installed on before gets none. */
final class InitialBudget {
    private static final Key SYSTEM = Key.clusterScoped(Names.SYSTEM_NAMESPACE);
    private static final int MOST_DELETIONS = 50;
    private static final int WINDOW_SECONDS = 300;

    private final ApiServer hub;
    private boolean open;

    InitialBudget(ApiServer hub, boolean wanted) {
        this.hub = hub;
        this.open = wanted;
    }

    /** Call it before the installation, after which nothing tells a new hub. The note outlives a crash. */
    void noteIfOwed() {
        if (!open || isInstalled()) {
            return;
        }
        if (hub.get(Kinds.NAMESPACE, SYSTEM).isEmpty()) {
            create(Kinds.NAMESPACE, Json.object().set("metadata", Json.tree(Meta.named(SYSTEM))));
        }
        note("true");
    }

    /** @throws NotReadyException until the hub serves the kind */
    void provide() {
        if (open
                && hub.get(Kinds.NAMESPACE, SYSTEM)
                        .filter(found -> hasAnnotation(found, Annotations.BUDGET_OWED))
                        .isPresent()) {
            ObjectNode budget = Json.object();
            budget.putObject("metadata").put("name", "default");
            budget.set("spec", Json.tree(new DeletionBudget.Spec(List.of(), MOST_DELETIONS, WINDOW_SECONDS)));
            create(Kinds.DELETION_BUDGET, budget);
            note(null);
        }
        open = false;
    }

    private boolean isInstalled() {
        return hub.get(Kinds.CRD, Key.clusterScoped(Kinds.WORK.qualifiedName()))
                .filter(found -> hasAnnotation(found, Annotations.DEFINITION_DIGEST))
                .isPresent();
    }

    private void create(ResourceType type, ObjectNode object) {
        try {
            hub.create(type, object);
        } catch (ApiException failure) {
            if (failure.notFound()) {
                throw new NotReadyException("the hub does not serve " + type.qualifiedName() + " yet");
            }
            if (!failure.conflict()) {
                throw failure;
            }
        }
    }

    private void note(@Nullable String owed) {
        ObjectNode patch = Json.object();
        patch.putObject("metadata").putObject("annotations").put(Annotations.BUDGET_OWED, owed);
        hub.patch(Kinds.NAMESPACE, SYSTEM, patch);
    }

    private static boolean hasAnnotation(ObjectNode object, String key) {
        return object.at("/metadata/annotations").has(key);
    }
}
