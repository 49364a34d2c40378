package dev.flotilla.interpreter.builtin;

import dev.flotilla.api.json.Json;
import dev.flotilla.api.json.RawJson;
import dev.flotilla.api.work.MemberStatus;
import tools.jackson.databind.JsonNode;

/** One cluster's reflected status; a missing node until the cluster has reported. */
record Report(String cluster, JsonNode status) {
    static Report of(MemberStatus member) {
        RawJson status = member.status();
        return new Report(member.clusterName(), status == null ? Json.MAPPER.missingNode() : status.tree());
    }
}
