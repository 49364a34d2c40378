package dev.flotilla.api;

import org.jspecify.annotations.Nullable;

public record Toleration(
        String key,
        String operator,
        String value,
        String effect,
        @Nullable Long tolerationSeconds) {}
