package dev.flotilla.admin.rest;

import dev.flotilla.admin.security.BodyLimitFilter;
import dev.flotilla.admin.security.Right;
import dev.flotilla.api.core.Gvk;
import dev.flotilla.api.core.Key;
import dev.flotilla.api.core.Kinds;
import dev.flotilla.api.core.ObjectId;
import dev.flotilla.api.core.ResourceType;
import dev.flotilla.api.core.Timestamps;
import dev.flotilla.api.core.Unstructured;
import dev.flotilla.api.json.ObjectText;
import dev.flotilla.kube.client.Discovery;
import dev.flotilla.kube.hub.Clusters;
import dev.flotilla.kube.hub.Templates;
import dev.flotilla.plan.Difference;
import dev.flotilla.plan.Explainer;
import dev.flotilla.plan.Explanation;
import dev.flotilla.plan.Inputs;
import dev.flotilla.plan.Snapshot;
import dev.flotilla.plan.WhatIf;
import jakarta.servlet.http.HttpServletRequest;
import java.io.IOException;
import java.time.InstantSource;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.http.HttpStatus;
import org.springframework.http.MediaType;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestHeader;
import org.springframework.web.bind.annotation.RequestMapping;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.bind.annotation.RestController;
import org.springframework.web.server.ResponseStatusException;

/** Explanations and what-ifs, over the caches and within the caller's rights. Neither writes anything. */
@RestController
@RequestMapping("/api/v1")
final class PlanRoutes {
    private static final int MOST_PROBLEMS = 20;

    /** More than a mebibyte of ordinary manifests has, and a fifth of what a crafted one can. */
    private static final int MOST_VALUES = 100_000;

    private static final Map<String, ResourceType> OWN_KINDS = Stream.of(
                    Kinds.CLUSTER,
                    Kinds.POLICY,
                    Kinds.CLUSTER_POLICY,
                    Kinds.OVERRIDE,
                    Kinds.CLUSTER_OVERRIDE,
                    Kinds.QUOTA,
                    Kinds.ROLLOUT_POLICY,
                    Kinds.CLUSTER_ROLLOUT_POLICY,
                    Kinds.DELETION_BUDGET,
                    Kinds.REBALANCE_POLICY,
                    Kinds.CLUSTER_REBALANCE_POLICY,
                    Kinds.DRIFT_POLICY,
                    Kinds.CLUSTER_DRIFT_POLICY)
            .collect(Collectors.toMap(type -> type.gvk().groupKind(), type -> type));

    private final Templates templates;
    private final Clusters clusters;
    private final InstantSource clock;

    private final Snapshots snapshots;
    private final DryRuns dryRuns;

    PlanRoutes(Templates templates, Clusters clusters, InstantSource clock, Snapshots snapshots, DryRuns dryRuns) {
        this.templates = templates;
        this.clusters = clusters;
        this.clock = clock;
        this.snapshots = snapshots;
        this.dryRuns = dryRuns;
    }

    @GetMapping("/explain")
    Explanation explain(
            View view,
            @RequestParam String kind,
            @RequestParam(defaultValue = "") String namespace,
            @RequestParam String name)
            throws InterruptedException {
        ObjectId id = view.template(kind, namespace, name);
        view.require(Right.list(View.bindingType(id.namespace()), id.namespace()));
        Unstructured template = templates
                .find(id)
                .orElseThrow(() -> new ResponseStatusException(HttpStatus.NOT_FOUND, "The hub has no " + id + "."));
        Snapshot snapshot = snapshots.around(template, view);
        return Redaction.of(
                dryRuns.run(planner -> new Explainer(planner)
                        .explain(snapshot, template.id(), Timestamps.now(clock))
                        .orElseThrow()),
                view);
    }

    /** A request without a Content-Type counts as an octet stream, and is read as YAML. */
    @PostMapping(
            path = "/plan",
            consumes = {
                MediaType.APPLICATION_YAML_VALUE,
                MediaType.APPLICATION_JSON_VALUE,
                MediaType.APPLICATION_OCTET_STREAM_VALUE
            })
    Difference plan(
            View view,
            @RequestParam(defaultValue = "default") String namespace,
            @RequestParam(defaultValue = "") Set<String> withoutCluster,
            @RequestHeader(name = "Content-Type", required = false) @Nullable MediaType format,
            HttpServletRequest request)
            throws IOException, InterruptedException {
        view.requirePlacements("");
        List<ObjectText.Entry> objects =
                objectsIn(BodyLimitFilter.read(request), MediaType.APPLICATION_JSON.isCompatibleWith(format));
        if (objects.isEmpty() && withoutCluster.isEmpty()) {
            throw refusal("Send objects in the body, or name a cluster in withoutCluster.");
        }
        Snapshot changes = admit(objects, namespace);
        var touched = new HashSet<String>();
        for (ObjectText.Entry entry : objects) {
            ObjectId id = ObjectId.of(entry.object());
            // The difference tells what the hub holds under that name.
            view.require(Right.list(typeOf(id.gvk()), id.namespace()));
            touched.add(id.namespace());
        }
        for (String cluster : withoutCluster) {
            view.require(Right.list(Kinds.CLUSTER, ""));
            if (clusters.find(Key.clusterScoped(cluster)).isEmpty()) {
                throw refusal("There is no cluster named " + cluster + ".");
            }
            touched.add("");
        }
        touched.stream().filter(each -> !each.isEmpty()).forEach(view::requirePlacements);
        Snapshot present =
                snapshots.of(each -> (touched.contains("") || touched.contains(each)) && view.seesPlacements(each));
        Difference difference = dryRuns.run(
                planner -> new WhatIf(planner).predict(present, changes, withoutCluster, Timestamps.now(clock)));
        return Redaction.of(difference, present.overrides(), view);
    }

    /** Also gives each object its namespace. An answer about only the valid part would mislead, so there is none. */
    private Snapshot admit(List<ObjectText.Entry> objects, String namespace) {
        var inputs = new Inputs(kind -> typeOf(kind).namespaced(), namespace);
        objects.forEach(entry -> inputs.add(entry.origin(), entry.object()));
        if (!inputs.problems().isEmpty()) {
            throw refusal(inputs.problems().stream().limit(MOST_PROBLEMS).collect(Collectors.joining("; ")));
        }
        return inputs.snapshot();
    }

    private ResourceType typeOf(Gvk kind) {
        return Optional.ofNullable(OWN_KINDS.get(kind.groupKind()))
                .or(() -> templates.served(kind).map(Discovery.Served::type))
                .orElseThrow(() -> refusal(
                        kind + " is not a template kind of this hub, a policy, an override, a quota or a Cluster."));
    }

    static List<ObjectText.Entry> objectsIn(byte[] body, boolean json) {
        List<ObjectText.Entry> entries;
        try {
            entries = ObjectText.read("The body", body, json, MOST_VALUES);
        } catch (IllegalArgumentException malformed) {
            throw refusal(malformed.getMessage() + ".");
        }
        for (ObjectText.Entry entry : entries) {
            if (!entry.object().path("apiVersion").isString()
                    || !entry.object().path("kind").isString()) {
                throw refusal("Each object needs an apiVersion and a kind.");
            }
            Gvk kind = Gvk.of(entry.object());
            if (kind.group().equals(Kinds.CUSTOMIZATION.gvk().group())) {
                throw refusal("A plan sent over REST may not bring Lua or webhooks, so leave out the " + kind.kind()
                        + ". The command flotilla plan runs customizations on your own machine.");
            }
        }
        return entries;
    }

    private static ResponseStatusException refusal(String why) {
        return new ResponseStatusException(HttpStatus.BAD_REQUEST, why);
    }
}
