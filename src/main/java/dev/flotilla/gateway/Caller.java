package dev.flotilla.gateway;

import dev.flotilla.gateway.Authority.User;
import java.util.List;
import java.util.Map;

/**
 * Who has sent a request.
 *
 * @param token what proved it; empty if a client certificate did, or nothing
 */
record Caller(User user, boolean certified, String token) {
    static final Caller ANONYMOUS =
            new Caller(new User("system:anonymous", "", List.of("system:unauthenticated"), Map.of()), false, "");

    @Override
    public String toString() {
        return user.name();
    }
}
