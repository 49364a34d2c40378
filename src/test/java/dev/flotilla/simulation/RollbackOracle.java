package dev.flotilla.simulation;

import dev.flotilla.api.core.Annotations;
import dev.flotilla.api.core.Key;
import dev.flotilla.api.core.Kinds;
import dev.flotilla.api.core.ResourceType;
import dev.flotilla.api.json.Json;
import dev.flotilla.kube.client.Request;
import dev.flotilla.recovery.Receipts;
import java.util.HashSet;
import java.util.Set;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** Requires that a member whose receipt is ahead of a restored hub keeps its newer content. */
final class RollbackOracle {
    private record Content(String member, String templateUid, long generation) {
        static Content of(ObjectStore member, ObjectNode copy) {
            return new Content(
                    member.name(),
                    Intent.templateUid(copy),
                    copy.at("/metadata/annotations")
                            .path(Annotations.TEMPLATE_GENERATION)
                            .asLong(0));
        }
    }

    private final World world;

    /** What a restore took back before any receipt covered it. A later receipt does not vouch for that. */
    private final Set<Content> unrecorded = new HashSet<>();

    RollbackOracle(World world) {
        this.world = world;
    }

    void restored() {
        world.members.values().stream()
                .filter(member -> !isAhead(member))
                .forEach(member -> Manifests.TEMPLATES.forEach(type -> noteUnrecorded(member, type)));
    }

    void judge(ObjectStore member, Request request, ObjectNode before) {
        ObjectNode after = member.find(request.type(), request.key());
        if (after == null || !isAhead(member)) {
            return;
        }
        Content had = Content.of(member, before);
        Content has = Content.of(member, after);
        if (had.templateUid().equals(has.templateUid())
                && has.generation() < had.generation()
                && !unrecorded.contains(had)) {
            throw new AssertionError("a restored hub rolled back " + Trees.key(before) + " in " + member.name());
        }
    }

    private void noteUnrecorded(ObjectStore member, ResourceType type) {
        for (ObjectNode copy : member.all(type)) {
            Content content = Content.of(member, copy);
            ObjectNode template = world.hub.find(type, Trees.key(copy));
            if (template != null && template.at("/metadata/generation").asLong(0) < content.generation()) {
                unrecorded.add(content);
            }
        }
    }

    private boolean isAhead(ObjectStore member) {
        ObjectNode cluster = world.hub.find(Kinds.CLUSTER, Key.clusterScoped(member.name()));
        ObjectNode receipts = member.find(Manifests.CONFIG_MAP, Receipts.CONFIG_MAP);
        return cluster != null
                && receipts != null
                && markIn(receipts.path("data").path(Trees.uid(cluster)))
                        > markIn(cluster.at("/metadata/annotations").path(Annotations.CUSTODY));
    }

    private static long markIn(JsonNode note) {
        return note.isMissingNode()
                ? 0
                : Json.parse(note.asString()).path("mark").asLong(0);
    }
}
