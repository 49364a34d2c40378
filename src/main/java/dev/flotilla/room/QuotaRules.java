package dev.flotilla.room;

import dev.flotilla.api.cluster.RoomReport;
import dev.flotilla.api.core.Key;
import dev.flotilla.api.core.ObjectId;
import dev.flotilla.api.core.Quantities;
import dev.flotilla.api.core.Requirement;
import dev.flotilla.api.json.Json;
import java.math.BigDecimal;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** Kubernetes' rules for what a ResourceQuota lets pods have. */
public final class QuotaRules {
    /** The requests that a quota may also name without a prefix. */
    private static final Pattern BARE = Pattern.compile("cpu|memory|ephemeral-storage|hugepages-.+|pods");

    /** The limit that runs out first, and after how many pods. */
    record Bound(RoomReport.Quota quota, String limit, long pods) {}

    private QuotaRules() {}

    /** A member's ResourceQuota, with only its limits on pods. */
    public static RoomReport.Quota of(ObjectNode quota) {
        Map<String, String> used = Json.strings(quota.at("/status/used"));
        var left = new TreeMap<String, Long>();
        // The spec, since the status follows it only once the member's controller has run.
        Json.strings(quota.at("/spec/hard")).forEach((limit, hard) -> {
            if (!resourceOf(limit).isEmpty()) {
                left.put(limit, Units.of(limit, amount(hard).subtract(amount(used.getOrDefault(limit, "0")))));
            }
        });
        Stream<Requirement> listed = quota.at("/spec/scopes")
                .valueStream()
                .map(scope -> new Requirement(scope.asString(""), "Exists", List.of()));
        Stream<Requirement> selected = quota.at("/spec/scopeSelector/matchExpressions")
                .valueStream()
                .map(term -> new Requirement(
                        term.path("scopeName").asString(""),
                        term.path("operator").asString(""),
                        term.path("values")
                                .valueStream()
                                .map(JsonNode::asString)
                                .toList()));
        Key key = ObjectId.of(quota).key();
        return new RoomReport.Quota(
                key.namespace(), key.name(), Stream.concat(listed, selected).toList(), left);
    }

    /** Empty if none of the quotas limits such pods. */
    static Optional<Bound> tightest(List<RoomReport.Quota> quotas, Need need) {
        return quotas.stream()
                .filter(quota -> covers(quota, need))
                .flatMap(quota -> quota.left().entrySet().stream()
                        .filter(left -> charge(left.getKey(), need) > 0)
                        .map(left -> new Bound(
                                quota, left.getKey(), Math.max(0, left.getValue()) / charge(left.getKey(), need))))
                .min(Comparator.comparingLong(Bound::pods).thenComparing(Bound::limit));
    }

    static RoomReport.Quota less(RoomReport.Quota quota, Demand demand) {
        if (!covers(quota, demand.need())) {
            return quota;
        }
        var left = new TreeMap<>(quota.left());
        left.replaceAll((limit, amount) -> Units.less(amount, charge(limit, demand.need()), demand.pods()));
        return new RoomReport.Quota(quota.namespace(), quota.name(), quota.scopes(), left);
    }

    /** A binding does not know its pods' limits, but they are at least the requests. */
    private static long charge(String limit, Need need) {
        return need.requests().getOrDefault(resourceOf(limit), 0L);
    }

    /** Empty for a limit on anything but pods. */
    private static String resourceOf(String limit) {
        if (BARE.matcher(limit).matches()) {
            return limit;
        }
        if (limit.equals("count/pods")) {
            return Units.PODS;
        }
        boolean prefixed =
                (limit.startsWith("requests.") || limit.startsWith("limits.")) && !limit.equals("requests.storage");
        return prefixed ? limit.substring(limit.indexOf('.') + 1) : "";
    }

    /** Pods are taken to have no deadline, and no affinity across namespaces. */
    private static boolean covers(RoomReport.Quota quota, Need need) {
        boolean bestEffort =
                !need.requests().containsKey("cpu") && !need.requests().containsKey("memory");
        return quota.scopes().stream().allMatch(scope -> switch (scope.key()) {
            case "NotTerminating" -> true;
            case "BestEffort" -> bestEffort;
            case "NotBestEffort" -> !bestEffort;
            case "PriorityClass" ->
                NodeRules.holds(scope, need.priorityClass().isEmpty() ? null : need.priorityClass());
            default -> false;
        });
    }

    private static BigDecimal amount(String quantity) {
        return Quantities.amount(Quantities.read(quantity));
    }
}
