package dev.flotilla.gateway;

import java.util.List;
import java.util.Map;
import java.util.Optional;

/** What the hub says of callers. Calls block, and throw an {@code ApiException} if it has not answered. */
public interface Authority {
    record User(String name, String uid, List<String> groups, Map<String, List<String>> extra) {}

    /** Empty if the hub does not accept the token. */
    Optional<User> bearerOf(String token);

    /** Whether the user has that verb on {@code clusters/proxy} for that name. */
    boolean mayProxy(User user, String verb, String cluster);
}
