package dev.flotilla.interpreter;

import java.util.List;
import tools.jackson.databind.JsonNode;

/** A script or a webhook. */
public interface Rule {
    /**
     * The results as the operation's Lua function returns them, with JSON null for nil: two for {@link
     * Operation#REPLICAS} and otherwise one. The caller checks their types.
     *
     * @throws RuleFailure if there is no answer
     */
    List<JsonNode> ask(Question question);
}
