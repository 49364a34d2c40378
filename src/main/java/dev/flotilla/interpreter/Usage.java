package dev.flotilla.interpreter;

import dev.flotilla.api.core.Gvk;

/**
 * Who answers one operation for one kind, and how that has gone since this source came into force.
 *
 * @param lastError empty if there has been none
 */
public record Usage(Gvk kind, Operation operation, Source source, long calls, long errors, String lastError) {}
