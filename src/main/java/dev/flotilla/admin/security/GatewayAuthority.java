package dev.flotilla.admin.security;

import com.github.benmanes.caffeine.cache.Ticker;
import dev.flotilla.api.core.ApiException;
import dev.flotilla.api.core.Kinds;
import dev.flotilla.gateway.Authority;
import dev.flotilla.gateway.Authority.User;
import dev.flotilla.kube.client.ApiServer;
import java.util.Optional;
import java.util.function.Supplier;

/** The hub's reviews, for the gateway. They are its own, so that a flood of bad tokens there locks nobody out here. */
final class GatewayAuthority implements Authority, AutoCloseable {
    private final Reviews reviews;

    GatewayAuthority(ApiServer hub) {
        reviews = new Reviews(hub::send, Ticker.systemTicker());
    }

    @Override
    public Optional<User> bearerOf(String token) {
        return answer(() -> reviews.authenticate(token, ""))
                .map(caller -> new User(caller.username(), caller.uid(), caller.groups(), caller.extra()));
    }

    @Override
    public boolean mayProxy(User user, String verb, String cluster) {
        var caller = new Caller(user.name(), user.uid(), user.groups(), user.extra());
        return answer(() -> reviews.allows(caller, new Right(verb, Kinds.CLUSTER, "", cluster, "proxy")));
    }

    @Override
    public void close() {
        reviews.close();
    }

    private static <T> T answer(Supplier<T> review) {
        try {
            return review.get();
        } catch (ReviewUnavailableException unavailable) {
            throw new ApiException(0, "Unreachable", String.valueOf(unavailable.getMessage()));
        }
    }
}
