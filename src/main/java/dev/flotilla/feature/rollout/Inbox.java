package dev.flotilla.feature.rollout;

import dev.flotilla.api.core.Key;
import dev.flotilla.api.core.Kinds;
import dev.flotilla.api.rollout.RolloutRecord.State;
import dev.flotilla.api.rollout.RolloutRequest;
import dev.flotilla.kube.cache.Index;
import dev.flotilla.kube.cache.InformerRegistry;
import dev.flotilla.kube.cache.Store;
import dev.flotilla.kube.client.ApiServer;
import dev.flotilla.kube.client.Versions;
import java.time.Instant;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;

/** The requests that people have made of rollouts. */
public final class Inbox extends Store<RolloutRequest> {
    private final Index<RolloutRequest, Key, Key> byRecord = index(request -> List.of(request.recordKey()));

    public Inbox(ApiServer hub, InformerRegistry registry) {
        super(hub, registry, RolloutRequest.class, Kinds.ROLLOUT_REQUEST);
    }

    /** Oldest first. */
    List<RolloutRequest> requestsFor(Key record) {
        requireCaughtUp();
        return peek(byRecord.get(record)).stream()
                .sorted(Comparator.comparingLong(
                        request -> Versions.parse(request.metadata().resourceVersion())))
                .toList();
    }

    /** The state with each request taken in once, even if it outlives a crash. */
    State grant(State before, List<RolloutRequest> requests, Instant now, Consumer<String> refusals) {
        State state = before;
        for (RolloutRequest request : requests) {
            if (before.handled().contains(request.metadata().uid())) {
                continue;
            }
            Optional<String> objection = Transitions.objection(state, request.spec());
            if (objection.isPresent()) {
                refusals.accept("the request of " + request.spec().user() + " to "
                        + request.spec().action().word() + " does nothing: " + objection.get());
            } else {
                state = Transitions.granted(state, request.spec(), now);
            }
        }
        return requests.isEmpty()
                ? state
                : state.withHandled(requests.stream()
                        .map(request -> request.metadata().uid())
                        .toList());
    }
}
