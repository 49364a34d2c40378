package dev.flotilla.plan;

import dev.flotilla.api.core.Key;
import dev.flotilla.api.core.Names;
import dev.flotilla.api.core.ObjectId;
import dev.flotilla.api.policy.DriftPolicy;
import dev.flotilla.api.work.Binding;
import dev.flotilla.api.work.Manifest;
import dev.flotilla.api.work.Work;
import dev.flotilla.fate.Copy;
import dev.flotilla.fate.Fate;
import dev.flotilla.render.OverrideIndex;
import dev.flotilla.render.RenderException;
import dev.flotilla.render.Rendered;
import dev.flotilla.scheduler.Fleet;
import java.time.Instant;
import java.util.Collection;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeSet;
import java.util.stream.Stream;

/** The bindings that a hub would settle on. Works can be very many, so they are rendered only when asked for. */
public final class Plan {
    private record Slot(String cluster, String identity) {}

    private final Snapshot snapshot;
    private final Fleet fleet;
    private final PlannedRoom room;
    private final Map<ObjectId, Outcome> outcomes;
    private final Forecast forecast;
    private final StagedChanges staged;
    private final Instant now;
    private final Map<Slot, Work> storedWorks = new HashMap<>();

    /** For each usual Work name, the identity of the first object to want it. */
    private final Map<String, String> nameHolders = new HashMap<>();

    Plan(
            Snapshot snapshot,
            Fleet fleet,
            PlannedRoom room,
            Map<ObjectId, Outcome> outcomes,
            Forecast forecast,
            StagedChanges staged,
            Instant now) {
        this.now = now;
        this.room = room;
        this.staged = staged;
        this.snapshot = snapshot;
        this.fleet = fleet;
        this.outcomes = outcomes;
        this.forecast = forecast;
        for (Work work : snapshot.works()) {
            for (Manifest manifest : work.manifests()) {
                storedWorks.put(new Slot(work.cluster(), manifest.id().identity()), work);
                nameHolders.putIfAbsent(work.name(), manifest.id().identity());
            }
        }
        outcomes.forEach((id, outcome) -> {
            if (outcome.governed()) {
                nameHolders.putIfAbsent(Names.work(id, name -> false), id.identity());
            }
        });
    }

    /** One for each template, in the order of their ids. */
    public Collection<Outcome> outcomes() {
        return Collections.unmodifiableCollection(outcomes.values());
    }

    public Optional<Outcome> outcome(ObjectId template) {
        return Optional.ofNullable(outcomes.get(template));
    }

    /** Worked out on each call. */
    public Delivery delivery(Outcome outcome) {
        return new Delivery(
                outcome,
                forecast.fatesOf(outcome),
                Optional.ofNullable(outcome.binding()).map(forecast::dataOf).orElseGet(TreeSet::new));
    }

    /** The template's Works. One that is held is as the snapshot has it, or absent. */
    public List<Work> works(Delivery delivery) {
        return delivery.holders().stream()
                .flatMap(cluster -> work(delivery, cluster).stream())
                .toList();
    }

    Optional<Work> work(Delivery delivery, String cluster) {
        return render(delivery, cluster).map(Rendered::work).or(() -> storedWork(delivery.outcome(), cluster));
    }

    /** Empty unless the cluster's Work follows the template. */
    Optional<Rendered> render(Delivery delivery, String cluster) {
        Fate fate = delivery.fates().get(cluster);
        return fate != null && fate.isRendered() ? tryRender(delivery.outcome(), cluster) : Optional.empty();
    }

    /** What the cluster would get if nothing held it; empty if that cannot be rendered. */
    Optional<Rendered> tryRender(Outcome outcome, String cluster) {
        ObjectId id = outcome.template().id();
        Optional<Work> stored = storedWork(outcome, cluster);
        String name = stored.map(Work::name)
                .orElseGet(() -> Names.work(
                        id,
                        usual -> !nameHolders.getOrDefault(usual, id.identity()).equals(id.identity())));
        try {
            return Optional.of(forecast.render(outcome, cluster, name, stored.orElse(null)));
        } catch (RenderException listedAmongTheProblems) {
            return Optional.empty();
        }
    }

    /** An object's copies once the plan has been carried out. */
    List<Copy> copiesAfter(ObjectId object) {
        return forecast.copiesAfter(object, outcomes.get(object));
    }

    /** As "Kind namespace/name"; empty if there is none. */
    String driftPolicyOf(Outcome outcome) {
        return forecast.driftPolicyOf(outcome.template())
                .map(DriftPolicy::toString)
                .orElse("");
    }

    /** The stages through which a change to the template goes, in words; none if it is not staged. */
    public List<String> stagesOf(Outcome outcome) {
        return staged.stagesOf(outcome, fleet);
    }

    /** Equal for two plans in which the template has the same revision. */
    String revisionOf(Outcome outcome) {
        return staged.digestOf(outcome.template(), forecast.overrides());
    }

    /** The time at which it was made. */
    public Instant now() {
        return now;
    }

    OverrideIndex overrides() {
        return forecast.overrides();
    }

    StagedChanges staged() {
        return staged;
    }

    Snapshot snapshot() {
        return snapshot;
    }

    Fleet fleet() {
        return fleet;
    }

    Optional<Work> storedWork(Outcome outcome, String cluster) {
        return Optional.ofNullable(
                storedWorks.get(new Slot(cluster, outcome.template().id().identity())));
    }

    /** The snapshot once this plan's claims and bindings are written. */
    public Snapshot settled() {
        var bindings = new LinkedHashMap<Key, Binding>();
        Stream.concat(
                        snapshot.bindings().stream(),
                        outcomes.values().stream().map(Outcome::binding).filter(Objects::nonNull))
                .forEach(binding -> bindings.put(binding.key(), binding));
        return snapshot.withTemplates(
                        outcomes.values().stream().map(Outcome::template).toList())
                .withBindings(List.copyOf(bindings.values()));
    }

    /** The fleet with the room that the plan leaves. */
    Fleet fleetFor(Binding binding) {
        return room.fleetFor(binding);
    }
}
