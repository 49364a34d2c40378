package dev.flotilla.feature.services;

import dev.flotilla.api.core.Key;
import dev.flotilla.api.core.ObjectId;
import dev.flotilla.api.query.MemberQuery;
import dev.flotilla.kube.cache.Index;
import dev.flotilla.kube.hub.Queries;
import dev.flotilla.kube.runtime.Controller;
import dev.flotilla.kube.runtime.Dispatcher;
import dev.flotilla.kube.runtime.Lane;
import dev.flotilla.kube.runtime.Run;
import dev.flotilla.kube.runtime.WorkQueue;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;

/** In an agent, keeps the hub told of the endpoints that it has asked for. */
public final class EndpointAnswers implements Controller {
    private final Queries queries;
    private final SliceWatches watches;
    private final Index<MemberQuery, ObjectId, Key> bySubject;
    private final WorkQueue<ObjectId> queue;

    public EndpointAnswers(Queries queries, SliceWatches watches, Dispatcher dispatcher) {
        this.queries = queries;
        this.watches = watches;
        bySubject = queries.index(query -> List.of(query.spec().subject()));
        queue = dispatcher.queue("endpoints", this::answer);
    }

    @Override
    public void watch() {
        queries.onChange(Providers.SUBJECTS, change -> {
            if (!change.writtenBy(queue)) {
                queue.add(change.latest().spec().subject(), Lane.USER);
            }
        });
        watches.onChange((cluster, subject) -> queue.add(subject, Lane.USER));
    }

    private void answer(ObjectId subject, Run run) {
        Optional<MemberQuery> asked =
                queries.peek(bySubject.get(subject)).stream().findFirst();
        Map<String, Offer> offers = watches.offers(
                subject, asked.map(query -> Set.of(query.cluster())).orElse(Set.of()));
        asked.ifPresent(query -> {
            Offer offer = Objects.requireNonNull(offers.get(query.cluster()));
            if (!offer.known()) {
                run.repeatAfter(Providers.NEXT_LOOK);
            }
            // A start is not worth a write, and the hub would do nothing about it.
            if (!offer.isPassing()) {
                queries.answer(
                        query,
                        new MemberQuery.Status(
                                query.metadata().generation(), null, offer.doubt(), null, offer.slices()),
                        run);
            }
        });
    }
}
