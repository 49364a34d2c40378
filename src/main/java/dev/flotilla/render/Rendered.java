package dev.flotilla.render;

import java.util.List;
import dev.flotilla.api.Work;
/**
 * The Work that one cluster must hold.
 *
 * @param overrides the rules that shaped it, in the order in which they ran
 */
public record Rendered(Work work, List<AppliedOverride> overrides) {}
