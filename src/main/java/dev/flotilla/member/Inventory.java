package dev.flotilla.member;

import dev.flotilla.api.core.Annotations;
import dev.flotilla.api.core.Key;
import dev.flotilla.api.core.Labels;
import dev.flotilla.api.core.Meta;
import dev.flotilla.api.core.Names;
import dev.flotilla.api.core.ObjectId;
import dev.flotilla.api.core.ResourceType;
import dev.flotilla.api.core.Unstructured;
import dev.flotilla.fate.NamespaceContent;
import dev.flotilla.kube.client.ApiServer;
import dev.flotilla.kube.client.Discovery;
import dev.flotilla.kube.client.KindNames;
import dev.flotilla.kube.client.Request;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import tools.jackson.databind.node.ObjectNode;

/** Searches a member through all its kinds. */
public final class Inventory {
    private final ApiServer member;
    private final Discovery discovery;
    private final List<ResourceType> types;

    public Inventory(ApiServer member) {
        this.member = member;
        this.discovery = Discovery.read(member);
        this.types = discovery.preferred().values().stream()
                .filter(Discovery.Served::watchable)
                .map(Discovery.Served::type)
                .toList();
    }

    /** The APIs that did not answer, and so cannot be searched. */
    public Set<String> unknown() {
        return discovery.unknown();
    }

    /** Whether a namespace holds anything that would stay if it did, but for the objects that are excused. */
    public boolean isOccupied(String namespace, Predicate<ObjectId> excused) {
        List<ResourceType> searched =
                types.stream().filter(NamespaceContent::matters).toList();
        Set<String> kinds =
                searched.stream().map(type -> type.gvk().groupKind()).collect(Collectors.toSet());
        return searched.stream()
                .anyMatch(type -> anyOf(
                        member,
                        type,
                        namespace,
                        item -> NamespaceContent.staysByItself(item, kinds) && !excused.test(ObjectId.of(item))));
    }

    /** Every object that has a label. */
    public List<Unstructured> labelled(String label) {
        var found = new ArrayList<Unstructured>();
        types.forEach(type -> member.list(
                Request.of(Request.Verb.GET, type, new Key("", ""), null).with("labelSelector", label),
                item -> found.add(Unstructured.of(item))));
        return found;
    }

    /** The managed copies that some hub has delivered under a cluster's name. What inherits their marks is left out. */
    public List<Unstructured> deliveredAs(String cluster) {
        return labelled(Labels.MANAGED + "=true").stream()
                .filter(object -> isDeliveredAs(object, cluster))
                .toList();
    }

    static boolean isDeliveredAs(Unstructured object, String cluster) {
        Meta metadata = object.metadata();
        return metadata.label(Labels.MANAGED).equals("true")
                && !metadata.terminating()
                && metadata.annotation(Annotations.WORK_NAMESPACE).equals(Names.executionNamespace(cluster))
                && object.tree().at("/metadata/ownerReferences").isEmpty();
    }

    public Optional<ResourceType> resolve(String kind) {
        return KindNames.resolve(discovery.preferred().values(), kind);
    }

    /** Reads no more pages than it must. An empty namespace stands for all. */
    public static boolean anyOf(ApiServer member, ResourceType type, String namespace, Predicate<ObjectNode> counts) {
        var found = new AtomicBoolean();
        Request all = Request.of(Request.Verb.GET, type, new Key(namespace, ""), null);
        String token = "";
        do {
            token = member.page(all, token, item -> found.compareAndSet(false, counts.test(item)))
                    .path("continue")
                    .asString("");
        } while (!found.get() && !token.isEmpty());
        return found.get();
    }
}
