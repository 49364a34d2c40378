package dev.flotilla.api;

import org.jspecify.annotations.Nullable;

/** What one cluster reports of a binding's object. */
public record MemberStatus(
        String clusterName,
        @Nullable RawJson status,
        boolean applied,
        String appliedMessage,
        @Nullable Health health) {}
