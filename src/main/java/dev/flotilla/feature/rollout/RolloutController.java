package dev.flotilla.feature.rollout;

import dev.flotilla.api.core.ApiException;
import dev.flotilla.api.core.Condition;
import dev.flotilla.api.core.Key;
import dev.flotilla.api.core.Meta;
import dev.flotilla.api.core.Names;
import dev.flotilla.api.core.NotReadyException;
import dev.flotilla.api.core.ObjectId;
import dev.flotilla.api.core.Timestamps;
import dev.flotilla.api.core.Unstructured;
import dev.flotilla.api.policy.OverridePolicy;
import dev.flotilla.api.rollout.RolloutPolicy;
import dev.flotilla.api.rollout.RolloutRecord;
import dev.flotilla.api.rollout.RolloutRecord.State;
import dev.flotilla.api.rollout.RolloutRequest;
import dev.flotilla.api.work.Binding;
import dev.flotilla.api.work.BindingStatus;
import dev.flotilla.interpreter.Interpreter;
import dev.flotilla.interpreter.InterpreterException;
import dev.flotilla.kube.cache.Store;
import dev.flotilla.kube.hub.Bindings;
import dev.flotilla.kube.hub.Clusters;
import dev.flotilla.kube.hub.Conversions;
import dev.flotilla.kube.hub.Events;
import dev.flotilla.kube.hub.Templates;
import dev.flotilla.kube.hub.Works;
import dev.flotilla.kube.runtime.Controller;
import dev.flotilla.kube.runtime.Dispatcher;
import dev.flotilla.kube.runtime.Lane;
import dev.flotilla.kube.runtime.Run;
import dev.flotilla.kube.runtime.WorkQueue;
import dev.flotilla.member.Observations;
import dev.flotilla.render.OverrideIndex;
import dev.flotilla.render.RenderException;
import io.micrometer.core.instrument.MeterRegistry;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Keeps each staged template's record as {@link Transitions} and {@link Progress} decide. */
public final class RolloutController implements Controller {
    private final Rollouts rollouts;
    private final Templates templates;
    private final Bindings bindings;
    private final Store<OverridePolicy> overrides;
    private final Events events;
    private final InstantSource clock;
    private final Inbox inbox;
    private final Archive archive;
    private final Starts starts;
    private final Witness witness;
    private final RolloutNews news;
    private final Runnable watching;
    private volatile Instant leadingSince = Instant.EPOCH;

    public RolloutController(
            Rollouts rollouts,
            Inbox inbox,
            Templates templates,
            Bindings bindings,
            Works works,
            Clusters clusters,
            Observations observations,
            Store<OverridePolicy> overrides,
            OverrideIndex overrideIndex,
            Conversions conversions,
            Interpreter interpreter,
            Events events,
            MeterRegistry meters,
            Dispatcher dispatcher,
            InstantSource clock) {
        this.rollouts = rollouts;
        this.inbox = inbox;
        this.templates = templates;
        this.bindings = bindings;
        this.overrides = overrides;
        this.events = events;
        this.clock = clock;
        archive = new Archive(rollouts, overrideIndex, conversions, interpreter);
        witness = new Witness(works, clusters, observations, interpreter);
        news = new RolloutNews(rollouts.records(), events, meters);
        WorkQueue<ObjectId> queue = dispatcher.queue("rollout", this::reconcile);
        starts = new Starts(dispatcher, queue, clock);
        var triggers = new RolloutTriggers(rollouts, templates, queue);
        watching = () -> {
            rollouts.policies().onTemplates((concerned, lane) -> noteBaselines(concerned, dispatcher.leading()));
            triggers.watch(bindings, works, clusters, observations, overrides, inbox);
        };
    }

    @Override
    public void watch() {
        watching.run();
    }

    @Override
    public void onLeading() {
        leadingSince = clock.instant();
        archive.forgetBaselines();
    }

    private void noteBaselines(List<ObjectId> concerned, boolean leading) {
        concerned.stream()
                .filter(id -> leading && rollouts.recordOf(id).isEmpty())
                .flatMap(id -> templates.peek(id).stream())
                .filter(template -> rollouts.concerns(template)
                        && bindings.of(template.id()).isPresent())
                .forEach(archive::noteBaseline);
    }

    private void reconcile(ObjectId id, Run run) {
        // What a template that is gone has left is collected with it, or adopted by its successor.
        Unstructured template = templates
                .peek(id)
                .filter(found -> !found.metadata().terminating())
                .orElse(null);
        if (template == null) {
            archive.forgetBaseline(id);
            starts.endTurn(id);
            return;
        }
        rollouts.requireCaughtUp();
        bindings.requireCaughtUp();
        overrides.requireCaughtUp();
        RolloutRecord record = rollouts.recordOf(id).orElse(null);
        // A binding that follows the template also shows that the template is as new as the last leader saw it.
        Binding binding = bindings.of(id)
                .filter(found -> found.isFor(template.metadata().uid())
                        && !found.metadata().terminating()
                        && found.follows(template))
                .orElse(null);
        RolloutPolicy policy = rollouts.policies().of(template).orElse(null);
        if (policy == null || record != null) {
            archive.forgetBaseline(id);
        }
        if (policy == null || (record != null && Rollouts.isPredecessors(record, template))) {
            starts.endTurn(id);
            release(template, record, run);
        } else if (binding != null) {
            try {
                RolloutRecord kept = record != null ? record : begin(template, binding, policy, run);
                advance(id, template, binding, policy, kept, run);
            } catch (InterpreterException | RenderException | ApiException failure) {
                if (!(failure instanceof ApiException refusal && (refusal.conflict() || refusal.serverTrouble()))) {
                    events.warning(
                            binding, "RolloutBlocked", "its copies keep their revision: " + failure.getMessage());
                }
                throw failure;
            }
        }
    }

    /** Lets every cluster have the template as it is. */
    private void release(Unstructured template, @Nullable RolloutRecord record, Run run) {
        if (record != null) {
            if (templates
                    .live(template.id())
                    .filter(found ->
                            found.metadata().uid().equals(template.metadata().uid())
                                    && found.digest().equals(template.digest()))
                    .isEmpty()) {
                throw new NotReadyException(template + " is newer on the hub than in the cache");
            }
            rollouts.records().delete(record, run);
            run.repeat();
        }
        bindings.of(template.id())
                .ifPresent(binding -> bindings.report(binding, BindingStatus.ROLLED_OUT, Optional.empty()));
        archive.keepOnly(Set.of(), template, run);
    }

    private RolloutRecord begin(Unstructured template, Binding binding, RolloutPolicy policy, Run run) {
        Archive.Taken taken = archive.takeFirst(template, binding, Timestamps.now(clock));
        State state = Transitions.first(template.id(), policy.key(), taken.entry());
        archive.store(taken, state, template, run);
        RolloutRecord record = rollouts.records()
                .create(new RolloutRecord(Archive.ownedBy(template, Meta.named(keyFor(template))), state), run);
        archive.forgetBaseline(template.id());
        return record;
    }

    private void advance(
            ObjectId id, Unstructured template, Binding binding, RolloutPolicy policy, RolloutRecord record, Run run) {
        Instant now = clock.instant().truncatedTo(ChronoUnit.MILLIS);
        Archive.Taken taken = archive.take(template, binding, now);
        List<RolloutRequest> requests = inbox.requestsFor(record.key());
        State edited = Transitions.edited(record.spec(), taken.entry(), now);
        boolean starting = Transitions.starts(record.spec(), edited);
        // What a person asks for, such as a pause, must not wait in that line.
        if (starting && requests.isEmpty() && !starts.admits(id)) {
            return;
        }
        State asked = inbox.grant(edited, requests, now, why -> events.warning(binding, "RolloutRequestIgnored", why));
        Progress.Step step = Progress.of(asked, policy, witness.of(template, binding, leadingSince), now);
        State state = step.state();

        archive.store(taken, state, template, run);
        var wanted = new RolloutRecord(Archive.ownedBy(template, record.metadata()), state);
        if (!wanted.equals(record)) {
            // A first stage is a change like any other, which the later stages of other rollouts overtake.
            rollouts.records().replace(wanted, starting ? run.in(Lane.USER) : run);
            news.announce(binding, record.spec(), step);
        }
        starts.endTurn(id);
        // The generation tells a failure of this edit from that of the one before.
        Condition condition = Condition.of(
                BindingStatus.ROLLED_OUT,
                state.phase() == RolloutRecord.Phase.COMPLETE,
                state.reason(),
                step.message(),
                now);
        bindings.report(
                binding,
                BindingStatus.ROLLED_OUT,
                Optional.of(condition.observing(binding.metadata().generation())));
        step.due().ifPresent(due -> run.repeatAfter(Duration.between(now, due)));
        requests.forEach(request -> inbox.delete(request, run));
        archive.keepOnly(
                state.revisions().stream().map(RolloutRecord.Entry::name).collect(Collectors.toSet()), template, run);
    }

    private Key keyFor(Unstructured template) {
        String namespace = RolloutRecord.namespaceOf(template.id());
        return new Key(
                namespace,
                Names.binding(
                        template.id(),
                        name -> rollouts.records()
                                .find(new Key(namespace, name))
                                .isPresent()));
    }
}
