package dev.flotilla.status;

import dev.flotilla.api.core.Condition;
import dev.flotilla.api.json.Json;
import dev.flotilla.api.json.RawJson;
import dev.flotilla.api.work.Health;
import dev.flotilla.api.work.MemberStatus;
import dev.flotilla.api.work.Work;
import dev.flotilla.fate.JobLedger;
import dev.flotilla.fate.JobRuns;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.TreeMap;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ArrayNode;
import tools.jackson.databind.node.ObjectNode;

/** What is folded into a Job's status: its runs that have ended, those that are open, and those still owed. */
final class JobReports {
    private static final String INTERIM = "SuccessCriteriaMet";

    private JobReports() {}

    /** Read off the Works, since a binding's reports do not say which run of a cluster they are about. */
    static List<MemberStatus> of(JobRuns runs, List<Work> works, String templateUid) {
        var reports = new ArrayList<MemberStatus>();
        runs.ended().forEach(entry -> reports.add(reportOf(entry, runs.keepsPartialWork())));
        var open = new TreeMap<String, MemberStatus>();
        works.stream()
                .filter(work -> work.templateUid().equals(templateUid) && runs.isOpenIn(work.cluster()))
                .sorted(Comparator.comparing(work -> work.metadata().terminating()))
                .forEach(work -> open.putIfAbsent(work.cluster(), Aggregation.reportOf(work)));
        reports.addAll(open.values());
        reports.sort(Comparator.comparing(MemberStatus::clusterName));
        if (runs.owesWork()) {
            reports.add(Aggregation.silent(""));
        }
        return reports;
    }

    /**
     * The status as Kubernetes 1.30 takes it; empty if that is no different. That version refuses the interim condition
     * on a Job with no success policy, and later ones demand it, each depending on its feature gates.
     */
    static Optional<JsonNode> forOldHub(JsonNode status) {
        JsonNode plain = status.deepCopy();
        if (plain.get("conditions") instanceof ArrayNode conditions) {
            conditions.removeIf(condition -> condition.path("type").asString("").equals(INTERIM));
        }
        return Optional.of(plain).filter(changed -> !changed.equals(status));
    }

    /** A run that was stopped has nothing left to do, like one that completed. */
    private static MemberStatus reportOf(JobLedger.Entry entry, boolean keepsPartialWork) {
        boolean repeated = entry.end() == JobLedger.End.STOPPED && !keepsPartialWork;
        boolean failed = entry.end() == JobLedger.End.FAILED;
        ObjectNode status =
                Json.object().put("succeeded", repeated ? 0 : entry.succeeded()).put("failed", entry.failed());
        ObjectNode condition = status.putArray("conditions")
                .addObject()
                .put("type", failed ? "Failed" : "Complete")
                .put("status", Condition.TRUE);
        if (!entry.started().isEmpty()) {
            status.put("startTime", entry.started());
        }
        if (!entry.ended().isEmpty()) {
            condition.put("lastTransitionTime", entry.ended());
            if (!failed) {
                status.put("completionTime", entry.ended());
            }
        }
        return new MemberStatus(entry.cluster(), RawJson.of(status), true, "", Health.HEALTHY);
    }
}
