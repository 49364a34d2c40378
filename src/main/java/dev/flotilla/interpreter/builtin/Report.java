package dev.flotilla.interpreter.builtin;

import dev.flotilla.api.json.Json;
import dev.flotilla.api.json.RawJson;
import dev.flotilla.api.work.MemberStatus;
import tools.jackson.databind.JsonNode;

/**
 * One cluster's reflected status; a missing node until the cluster has reported.
 *
 * @param current false if the member refuses the newest write or cannot be reached, so that this proves no success
 */
record Report(String cluster, JsonNode status, boolean current) {
    static Report of(MemberStatus member) {
        RawJson status = member.status();
        return new Report(
                member.clusterName(), status == null ? Json.MAPPER.missingNode() : status.tree(), member.applied());
    }
}
