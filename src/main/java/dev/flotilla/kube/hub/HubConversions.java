package dev.flotilla.kube.hub;

import dev.flotilla.api.core.Gvk;
import dev.flotilla.api.core.Meta;
import dev.flotilla.api.core.NotReadyException;
import dev.flotilla.api.core.ObjectId;
import dev.flotilla.api.core.ResourceType;
import dev.flotilla.api.core.Unstructured;
import dev.flotilla.api.json.Json;
import dev.flotilla.kube.cache.MergePatch;
import dev.flotilla.kube.cache.Store;
import dev.flotilla.kube.client.ApiServer;
import dev.flotilla.kube.client.Request;
import dev.flotilla.kube.runtime.Run;
import java.util.List;
import org.springframework.util.ConcurrentLruCache;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** Has the hub convert, since only it knows how. The caches hold each kind in its preferred version alone. */
public final class HubConversions implements Conversions {
    private static final int REMEMBERED = 1000;

    private record Wanted(ResourceType type, Meta template) {}

    private final ApiServer hub;
    private final Templates templates;
    private final ConcurrentLruCache<Wanted, Unstructured> converted = new ConcurrentLruCache<>(REMEMBERED, this::read);

    public HubConversions(ApiServer hub, Templates templates) {
        this.hub = hub;
        this.templates = templates;
    }

    @Override
    public List<String> versionsOf(Gvk kind) {
        return templates.versionsOf(kind);
    }

    @Override
    public Unstructured at(Unstructured template, String apiVersion) {
        return template.gvk().apiVersion().equals(apiVersion)
                ? template
                : converted.get(new Wanted(typeAt(template, apiVersion), template.metadata()));
    }

    /** Writes the difference in status of a template that {@link #at} gave. */
    public void writeStatus(Unstructured template, JsonNode before, JsonNode after, Run run) {
        Store<Unstructured> store = templates.store(template.gvk());
        if (store.typeOf(template.key()).gvk().equals(template.gvk())) {
            store.writeStatus(template, before, after, run);
            return;
        }
        ObjectNode difference = MergePatch.between(before, after);
        if (!difference.isEmpty()) {
            ObjectNode patch = Json.object().set("status", difference);
            patch.putObject("metadata")
                    .put("resourceVersion", template.metadata().resourceVersion());
            hub.send(Request.of(
                            Request.Verb.PATCH, typeAt(template, template.gvk().apiVersion()), template.key(), patch)
                    .on("status"));
        }
    }

    private ResourceType typeAt(Unstructured template, String apiVersion) {
        ResourceType cached = templates.store(template.gvk()).typeOf(template.key());
        return new ResourceType(new Gvk(apiVersion, cached.gvk().kind()), cached.plural(), cached.namespaced());
    }

    private Unstructured read(Wanted wanted) {
        Meta cached = wanted.template();
        return hub.get(wanted.type(), cached.key())
                .map(tree -> Unstructured.of(Json.requireShallow(tree)))
                .filter(found -> found.metadata().resourceVersion().equals(cached.resourceVersion())
                        || found.metadata().onlyStatusChangedSince(cached))
                .orElseThrow(() -> new NotReadyException(
                        ObjectId.of(wanted.type().gvk(), cached.key()) + " is newer on the hub than in the cache"));
    }
}
