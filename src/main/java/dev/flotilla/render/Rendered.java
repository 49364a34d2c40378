package dev.flotilla.render;

import dev.flotilla.api.work.Work;
import java.util.List;

/**
 * The Work that one cluster must hold.
 *
 * @param overrides the rules that shaped it, in the order in which they ran
 */
public record Rendered(Work work, List<AppliedOverride> overrides) {}
