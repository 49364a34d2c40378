package dev.flotilla.admin.actuator;

import dev.flotilla.admin.rest.Page;
import dev.flotilla.admin.rest.Waiting;
import dev.flotilla.api.policy.Policy;
import dev.flotilla.detector.WaitingList;
import dev.flotilla.kube.cache.Store;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.actuate.endpoint.annotation.Endpoint;
import org.springframework.boot.actuate.endpoint.annotation.ReadOperation;
import org.springframework.stereotype.Component;

/** {@code /actuator/waitinglist}: the waiting templates of all namespaces. */
@Component
@Endpoint(id = "waitinglist")
final class WaitingListEndpoint {
    record Report(int length, int offset, int limit, List<Waiting> items) {}

    private final WaitingList list;

    private final Store<Policy> policies;

    WaitingListEndpoint(WaitingList list, Store<Policy> policies) {
        this.list = list;
        this.policies = policies;
    }

    @ReadOperation
    Report waiting(@Nullable Integer offset, @Nullable Integer limit) {
        Function<String, List<Policy>> near = Waiting.byNamespace(policies.cached().stream());
        Page<Waiting> page = new Page.Window(offset, limit).of(list.templates(), id -> Waiting.of(id, list, near));
        return new Report(page.total(), page.offset(), page.limit(), page.items());
    }
}
