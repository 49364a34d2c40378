package dev.flotilla.admin;

import java.security.Principal;
import java.util.List;
import java.util.Map;

/** Whom the hub takes a token for. */
record Caller(String username, String uid, List<String> groups, Map<String, List<String>> extra) implements Principal {
    @Override
    public String getName() {
        return username;
    }
}
