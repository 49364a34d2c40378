package dev.flotilla.interpreter;

import dev.flotilla.api.work.ReplicaRequirements;
import org.jspecify.annotations.Nullable;

/** How many replicas a template asks for, and what each needs. */
public record Replicas(int count, @Nullable ReplicaRequirements requirements) {}
