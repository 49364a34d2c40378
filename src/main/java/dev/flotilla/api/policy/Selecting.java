package dev.flotilla.api.policy;

import dev.flotilla.api.core.ApiObject;
import dev.flotilla.api.core.ResourceSelector;
import java.util.List;

/** A policy of Flotilla's own, of which one at most governs a template. */
public interface Selecting extends ApiObject {
    List<ResourceSelector> resourceSelectors();
}
