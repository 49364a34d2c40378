package dev.flotilla.room;

import dev.flotilla.Flow;
import dev.flotilla.api.json.Json;
import dev.flotilla.interpreter.builtin.Pods;
import dev.flotilla.testing.Samples;
import java.util.ArrayList;
import java.util.List;
import tools.jackson.databind.node.ObjectNode;

/** A member's nodes, pods and quotas for tests, written as flow-style YAML. */
public final class Members {
    private Members() {}

    /** Nodes from "CPUS[{yaml of labels, taints, cordoned, ready or more}]", separated by semicolons. */
    public static List<Node> nodes(String text) {
        var nodes = new ArrayList<Node>();
        for (String each : text.split(";", -1)) {
            int brace = each.indexOf('{');
            ObjectNode extra = brace < 0 ? Json.object() : Flow.tree(each.substring(brace));
            ObjectNode node = Samples.yaml(
                    "{metadata: {name: n%d}, spec: {}, status: {allocatable: {cpu: '%s', memory: 64Gi, pods: '110'}, conditions: [{type: Ready, status: '%s'}]}}",
                    nodes.size(),
                    (brace < 0 ? each : each.substring(0, brace)).strip(),
                    extra.path("ready").asBoolean(true) ? "True" : "False");
            node.withObject("/metadata/labels").setAll(extra.withObjectProperty("labels"));
            node.withObject("/spec")
                    .put("unschedulable", extra.path("cordoned").asBoolean(false))
                    .set("taints", extra.withArrayProperty("taints"));
            node.withObject("/status/allocatable").setAll(extra.withObjectProperty("more"));
            nodes.add(Node.of(node));
        }
        return nodes;
    }

    public static Room room(String nodes) {
        return Census.of(nodes(nodes), List.of(), List.of());
    }

    public static Pod pod(String node, String cpu, String spec) {
        return Pod.of(Samples.yaml(
                "spec: {nodeName: '%s', containers: [{resources: {requests: {cpu: '%s'}}}], %s}", node, cpu, spec));
    }

    /** One replica with those requests and more of a pod's spec. */
    public static List<Demand> replica(String requests, String spec) {
        return Demand.unitOf(
                "shop",
                Pods.requirements(Samples.yaml("{containers: [{resources: {requests: {%s}}}], %s}", requests, spec)),
                List.of());
    }
}
