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
import dev.flotilla.kube.hub.Templates;
import dev.flotilla.plan.Difference;
import dev.flotilla.plan.Explainer;
import dev.flotilla.plan.Explanation;
import dev.flotilla.plan.Inputs;
import dev.flotilla.plan.KnownKinds;
import dev.flotilla.plan.Proposal;
import dev.flotilla.plan.Snapshot;
import dev.flotilla.plan.WhatIf;
import jakarta.servlet.http.HttpServletRequest;
import java.io.IOException;
import java.time.Instant;
import java.time.InstantSource;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.http.HttpStatus;
import org.springframework.http.MediaType;
import org.springframework.util.StringUtils;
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

    private final Templates templates;

    private final InstantSource clock;

    private final Snapshots snapshots;
    private final DryRuns dryRuns;

    PlanRoutes(Templates templates, InstantSource clock, Snapshots snapshots, DryRuns dryRuns) {
        this.templates = templates;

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
            @RequestParam(defaultValue = "") Set<String> drain,
            @RequestParam(defaultValue = "") Set<String> delete,
            @RequestHeader(name = "Content-Type", required = false) @Nullable MediaType format,
            HttpServletRequest request)
            throws IOException, InterruptedException {
        view.requirePlacements("");
        List<ObjectText.Entry> objects =
                objectsIn(BodyLimitFilter.read(request), MediaType.APPLICATION_JSON.isCompatibleWith(format));
        var proposal = new Proposal(
                admit(objects, namespace, view),
                delete.stream()
                        .map(reference -> idOf(reference, namespace, view))
                        .collect(Collectors.toSet()),
                withoutCluster,
                drain);
        Set<String> touched = proposal.namespaces();
        if (touched.isEmpty()) {
            throw refusal("Send objects in the body, or name something in delete, drain or withoutCluster.");
        }
        // The difference tells what the hub holds under that name.
        Stream.concat(objects.stream().map(entry -> ObjectId.of(entry.object())), proposal.deleted().stream())
                .forEach(id -> view.require(Right.list(typeOf(id.gvk(), view), id.namespace())));
        if (!withoutCluster.isEmpty() || !drain.isEmpty()) {
            view.require(Right.list(Kinds.CLUSTER, ""));
        }
        touched.stream().filter(each -> !each.isEmpty()).forEach(view::requirePlacements);
        Snapshot present = snapshots.of(
                each -> (touched.contains("") || touched.contains(each)) && view.seesPlacements(each), view);
        Instant now = Timestamps.now(clock);
        try {
            proposal.appliedTo(present, now);
        } catch (IllegalArgumentException impossible) {
            throw refusal(StringUtils.capitalize(String.valueOf(impossible.getMessage())) + ".");
        }
        return Redaction.of(
                dryRuns.run(planner -> new WhatIf(planner).predict(present, proposal, now)), present.overrides(), view);
    }

    private static ObjectId idOf(String reference, String namespace, View view) {
        String[] parts = reference.split("/", 2);
        if (parts.length < 2 || parts[1].isEmpty()) {
            throw refusal("Name what to delete as KIND/NAME, such as deployment/web.");
        }
        ResourceType type = view.resolve(parts[0])
                .orElseThrow(
                        () -> refusal("The hub serves no kind called " + parts[0] + " that a what-if can delete."));
        return ObjectId.of(type.gvk(), new Key(type.namespaced() ? namespace : "", parts[1]));
    }

    /** Also gives each object its namespace. An answer about only the valid part would mislead, so there is none. */
    private Snapshot admit(List<ObjectText.Entry> objects, String namespace, View view) {
        var inputs = new Inputs(kind -> typeOf(kind, view).namespaced(), namespace);
        objects.forEach(entry -> inputs.add(entry.origin(), entry.object()));
        if (!inputs.problems().isEmpty()) {
            throw refusal(inputs.problems().stream().limit(MOST_PROBLEMS).collect(Collectors.joining("; ")));
        }
        return inputs.snapshot();
    }

    private ResourceType typeOf(Gvk kind, View view) {
        return view.typeOf(kind)
                .orElseThrow(() -> refusal(
                        kind + " is not a template kind of this hub, a policy, an override, a quota or a Cluster."
                                + new KnownKinds(snapshots.served(), List.of())
                                        .meantBy(kind)
                                        .filter(meant -> !meant.equals(kind))
                                        .map(meant -> " Did you mean " + meant + "?")
                                        .orElse("")));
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
