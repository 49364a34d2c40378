package dev.flotilla.feature.rollout;

import dev.flotilla.api.cluster.Cluster;
import dev.flotilla.api.core.ApiObject;
import dev.flotilla.api.core.Key;
import dev.flotilla.api.core.Kinds;
import dev.flotilla.api.core.NotReadyException;
import dev.flotilla.api.core.ObjectId;
import dev.flotilla.api.core.ResourceSelector;
import dev.flotilla.api.core.Unstructured;
import dev.flotilla.api.rollout.RolloutPolicy;
import dev.flotilla.api.rollout.RolloutRecord;
import dev.flotilla.api.rollout.TemplateRevision;
import dev.flotilla.api.work.Binding;
import dev.flotilla.api.work.Work;
import dev.flotilla.fate.OlderNeeds;
import dev.flotilla.kube.cache.Index;
import dev.flotilla.kube.cache.InformerRegistry;
import dev.flotilla.kube.cache.Store;
import dev.flotilla.kube.client.ApiServer;
import dev.flotilla.kube.hub.Conversions;
import dev.flotilla.kube.hub.Templates;
import dev.flotilla.kube.runtime.Lane;
import dev.flotilla.render.Governors;
import dev.flotilla.render.RenderException;
import dev.flotilla.render.Revision;
import dev.flotilla.render.Staging;
import java.util.HashMap;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.function.Function;
import java.util.function.ToIntFunction;

/** The hub's rollout policies, records and revisions, and what follows from them for the pipeline. */
public final class Rollouts implements Staging, OlderNeeds {
    private final Governors<RolloutPolicy> policies;
    private final Store<RolloutRecord> records;
    private final Store<TemplateRevision> revisions;
    private final Conversions conversions;
    private final Index<RolloutRecord, String, Key> recordsByTemplate;
    private final Index<RolloutRecord, Boolean, Key> everyRecord;
    private final Index<TemplateRevision, String, Key> revisionsByTemplate;

    public Rollouts(ApiServer hub, InformerRegistry registry, Templates templates, Conversions conversions) {
        this.conversions = conversions;
        policies = new Governors<>(
                hub, registry, templates, RolloutPolicy.class, Kinds.ROLLOUT_POLICY, Kinds.CLUSTER_ROLLOUT_POLICY);
        records = new Store<>(hub, registry, RolloutRecord.class, Kinds.ROLLOUT_RECORD);
        revisions = new Store<>(hub, registry, TemplateRevision.class, Kinds.TEMPLATE_REVISION);
        recordsByTemplate =
                records.index(record -> List.of(record.spec().template().identity()));
        everyRecord = records.index(record -> List.of(true));
        revisionsByTemplate =
                revisions.index(revision -> List.of(revision.spec().template().identity()));
    }

    public Governors<RolloutPolicy> policies() {
        return policies;
    }

    public Store<RolloutRecord> records() {
        return records;
    }

    Store<TemplateRevision> revisions() {
        return revisions;
    }

    /** As far as the cache knows. */
    public Optional<RolloutRecord> recordOf(ObjectId template) {
        return hasRecords()
                ? records.peek(recordsByTemplate.get(template.identity())).stream()
                        .findFirst()
                : Optional.empty();
    }

    /** It is cheap enough to ask on every event. */
    boolean hasRecords() {
        return everyRecord.count(true) > 0;
    }

    List<TemplateRevision> revisionsOf(ObjectId template) {
        return revisions.peek(revisionsByTemplate.get(template.identity()));
    }

    /** Whether an object belongs to an earlier template of that name, and is about to be collected. */
    static boolean isPredecessors(ApiObject object, Unstructured template) {
        return object.metadata().ownerReferences().stream()
                .anyMatch(owner -> !owner.uid().equals(template.metadata().uid()));
    }

    /** A new leader's caches may be behind a rollout's progress, or its start. */
    void requireCaughtUp() {
        policies.requireCaughtUp();
        records.requireCaughtUp();
        revisions.requireCaughtUp();
    }

    @Override
    public boolean isStaged(Binding binding) {
        return recordOf(binding.templateId()).isPresent();
    }

    @Override
    public Optional<Function<Cluster, Revision>> revisionsOf(
            Unstructured template, Binding binding, List<Work> existing) {
        // Its copies are held, and its record is not kept up.
        if (!binding.follows(template)) {
            return Optional.empty();
        }
        return stateOf(template, existing.stream().anyMatch(work -> work.revision() > 0))
                .map(state -> {
                    ToIntFunction<Cluster> numbers = Stages.revisions(state);
                    var made = new HashMap<List<Object>, Revision>();
                    return cluster -> {
                        int number = numbers.applyAsInt(cluster);
                        String version = binding.versionFor(cluster, template);
                        return made.computeIfAbsent(
                                List.of(number, version),
                                ignored -> Contents.rendering(
                                        contentOf(state, number), number, conversions.at(template, version)));
                    };
                });
    }

    @Override
    public void onChange(BiConsumer<List<ObjectId>, Lane> listener) {
        policies.onTemplates(listener);
        records.onChange(change -> {
            if (change.affects(record -> List.of(
                    record.metadata().ownerReferences(),
                    record.spec().stable(),
                    record.spec().passed(),
                    record.spec().clusters().stream()
                            .map(each -> List.of(each.name(), each.revision()))
                            .toList()))) {
                listener.accept(List.of(change.latest().spec().template()), change.lane());
            }
        });
    }

    @Override
    public List<ResourceSelector> of(Unstructured template) {
        if (!isKnownToBeStaged(template)) {
            return List.of();
        }
        requireCaughtUp();
        return recordOf(template.id())
                .filter(record -> !isPredecessors(record, template))
                .map(record -> needsOf(record.spec()))
                .orElse(List.of());
    }

    @Override
    public void onNeedsChange(BiConsumer<ObjectId, Lane> listener) {
        records.onChange(change -> {
            if (change.affects(record -> needsOf(record.spec()))) {
                listener.accept(change.latest().spec().template(), change.lane());
            }
        });
    }

    /** What the revisions refer to that run somewhere, or that a rollback would restore. */
    public static List<ResourceSelector> needsOf(RolloutRecord.State state) {
        Set<Integer> inUse = state.inUse();
        return state.revisions().stream()
                .filter(entry -> inUse.contains(entry.number()))
                .flatMap(entry -> entry.dependencies().stream())
                .distinct()
                .toList();
    }

    /** Whether the caches hold a policy or a record for it so far. */
    boolean concerns(Unstructured template) {
        return policies.peekFor(template).isPresent() || recordOf(template.id()).isPresent();
    }

    private boolean isKnownToBeStaged(Unstructured template) {
        return policies.of(template).isPresent() || recordOf(template.id()).isPresent();
    }

    /** A record holds until the controller has deleted it, whatever has become of its policy. */
    private Optional<RolloutRecord.State> stateOf(Unstructured template, boolean wasStaged) {
        if (!wasStaged && !isKnownToBeStaged(template)) {
            return Optional.empty();
        }
        requireCaughtUp();
        Optional<RolloutRecord> record = recordOf(template.id()).filter(found -> !isPredecessors(found, template));
        if (record.isEmpty() && policies.of(template).isPresent()) {
            throw new NotReadyException("the first revision of " + template + " has not been stored yet");
        }
        return record.map(RolloutRecord::spec);
    }

    /** Empty if the revision is no longer kept. */
    public Optional<TemplateRevision.Content> find(RolloutRecord.State state, int number) {
        return state.revision(number)
                .flatMap(entry -> revisions.find(new Key(RolloutRecord.namespaceOf(state.template()), entry.name())))
                .map(TemplateRevision::spec);
    }

    private TemplateRevision.Content contentOf(RolloutRecord.State state, int number) {
        return find(state, number)
                .orElseThrow(() -> new RenderException("its revision " + number + " has been deleted from the hub"));
    }
}
