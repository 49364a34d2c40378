package dev.flotilla.interpreter;

import dev.flotilla.api.core.Gvk;

/** A script, webhook or rule that did not answer. The message names it and quotes no Secret's data. */
public record Failure(Source source, Gvk kind, Operation operation, String message) {}
