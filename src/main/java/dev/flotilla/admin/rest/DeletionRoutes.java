package dev.flotilla.admin.rest;

import dev.flotilla.admin.security.Right;
import dev.flotilla.api.core.Key;
import dev.flotilla.api.core.Kinds;
import dev.flotilla.brake.HeldDeletions;
import dev.flotilla.kube.hub.Works;
import dev.flotilla.server.HubConnection;
import java.security.Principal;
import java.time.InstantSource;
import java.util.function.Supplier;
import org.springframework.http.HttpStatus;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestMapping;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.bind.annotation.RestController;
import org.springframework.web.server.ResponseStatusException;

/** The deletions that a budget holds. */
@RestController
@RequestMapping("/api/v1/deletions")
final class DeletionRoutes {
    private final Works works;
    private final Actions actions;

    DeletionRoutes(Works works, HubConnection hub, InstantSource clock) {
        this.works = works;
        this.actions = new Actions(hub.server(), clock);
    }

    @GetMapping
    Page<HeldDeletions.Entry> list(
            View view,
            @RequestParam(defaultValue = "") String namespace,
            @RequestParam(defaultValue = "") String cluster,
            Page.Window window) {
        // The template's kind, or the namespace with its roles, may be what was deleted.
        boolean seesWorks = view.may(Right.list(Kinds.WORK, ""));
        if (!seesWorks) {
            view.requirePlacements(namespace);
        }
        return window.of(
                HeldDeletions.among(works.readable(), checked(() -> new HeldDeletions.Filter(namespace, cluster)))
                        .stream()
                        .filter(entry -> seesWorks || view.sees(entry.object()))
                        .toList(),
                entry -> entry);
    }

    @PostMapping("/approve")
    Actions.Result approve(
            View view,
            Principal caller,
            @RequestParam(defaultValue = "false") boolean all,
            @RequestParam(defaultValue = "") String namespace,
            @RequestParam(defaultValue = "") String cluster) {
        HeldDeletions.Filter filter = checked(() -> new HeldDeletions.Filter(namespace, cluster));
        view.require(Right.list(Kinds.WORK, filter.workNamespace()));
        view.require(Right.on("patch", Kinds.WORK, new Key(filter.workNamespace(), "")));
        return ActionRoutes.logged(caller, checked(() -> actions.approveDeletions(filter, all)));
    }

    private static <T> T checked(Supplier<T> use) {
        try {
            return use.get();
        } catch (IllegalArgumentException refused) {
            throw new ResponseStatusException(HttpStatus.BAD_REQUEST, refused.getMessage() + ".");
        }
    }
}
