package dev.flotilla.member;

import dev.flotilla.api.core.Annotations;
import dev.flotilla.api.core.Key;
import dev.flotilla.api.core.Kinds;
import dev.flotilla.api.core.Labels;
import dev.flotilla.api.core.Meta;
import dev.flotilla.api.core.Names;
import dev.flotilla.api.core.ObjectId;
import dev.flotilla.api.core.ResourceType;
import dev.flotilla.api.core.Unstructured;
import dev.flotilla.api.json.Json;
import dev.flotilla.api.work.Work;
import dev.flotilla.fate.Fate;
import dev.flotilla.kube.client.ApiServer;
import java.time.Duration;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** What is no longer wanted in one member and has been left there: kept under its Work, or released. */
public final class Leftovers {
    private static final Duration PATIENCE = Duration.ofSeconds(60);

    /** {@code managed} says that it still has a Work. */
    public record Leftover(ObjectId object, String reason, boolean managed) {}

    private final ApiServer hub;
    private final String cluster;
    private final ApiServer member;

    public Leftovers(ApiServer hub, String cluster, ApiServer member) {
        this.hub = hub;
        this.cluster = cluster;
        this.member = member;
    }

    public List<Leftover> list() {
        Stream<Leftover> kept = keptWorks()
                .flatMap(work -> work.manifests().stream()
                        .map(manifest ->
                                new Leftover(manifest.id(), work.metadata().annotation(Annotations.KEPT), true)));
        Stream<Leftover> released = new Inventory(member)
                .labelled(Labels.LEFT_BEHIND).stream()
                        .filter(this::isReleased)
                        .map(object ->
                                new Leftover(object.id(), object.metadata().label(Labels.LEFT_BEHIND), false));
        return Stream.concat(kept, released)
                .sorted(Comparator.comparing(Leftover::object))
                .toList();
    }

    /** Deletes one, with whatever Kubernetes deletes along with it. It refuses any object that is no leftover. */
    public ObjectId delete(String kind, String namespace, String name) throws InterruptedException {
        ResourceType type = new Inventory(member)
                .resolve(kind)
                .orElseThrow(() -> new IllegalArgumentException(cluster + " serves no kind called " + kind));
        var key = new Key(type.namespaced() ? namespace : "", name);
        ObjectId id = ObjectId.of(type.gvk(), key);
        Optional<Work> kept =
                keptWorks().filter(work -> work.holds(id.identity())).findFirst();
        if (kept.isPresent()) {
            release(kept.get(), id);
        }
        Optional<Unstructured> found = member.get(type, key)
                .map(Unstructured::of)
                .filter(object -> !object.metadata().terminating());
        if (found.isPresent() || kept.isEmpty()) {
            Meta left = found.filter(this::isReleased)
                    .orElseThrow(() -> new IllegalArgumentException(id + " is not a leftover in " + cluster))
                    .metadata();
            member.delete(type, key, left.uid(), left.resourceVersion());
        }
        return id;
    }

    /** While it has its Work, a deleted copy would be made again. */
    private void release(Work work, ObjectId id) throws InterruptedException {
        if (work.metadata().annotation(Annotations.KEPT).equals(Fate.Reason.PROTECTED.label())) {
            throw new IllegalArgumentException(
                    id + " is protected; take the label " + Labels.DELETION_PROTECTED + " off its template");
        }
        hub.delete(
                Kinds.WORK, work.key(), work.metadata().uid(), work.metadata().resourceVersion());
        if (!RegistrationWait.until(
                PATIENCE, () -> hub.get(Kinds.WORK, work.key()).isEmpty())) {
            throw new IllegalStateException("the control plane has not released " + id + " yet; run this again");
        }
    }

    private Stream<Work> keptWorks() {
        return hub.list(Kinds.WORK, Names.executionNamespace(cluster)).stream()
                .map(work -> Json.read(work, Work.class))
                .filter(work -> !work.metadata().annotation(Annotations.KEPT).isEmpty());
    }

    private boolean isReleased(Unstructured object) {
        return object.metadata().annotation(Annotations.LEFT_BY).equals(Names.executionNamespace(cluster))
                && !object.metadata().terminating();
    }
}
