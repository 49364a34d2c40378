package dev.flotilla.admin.security;

import java.security.Principal;
import java.util.List;
import java.util.Map;

/** Whom the hub takes a token for. */
public record Caller(String username, String uid, List<String> groups, Map<String, List<String>> extra)
        implements Principal {
    @Override
    public String getName() {
        return username;
    }
}
