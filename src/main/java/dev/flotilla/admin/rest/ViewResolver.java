package dev.flotilla.admin.rest;

import dev.flotilla.admin.security.Caller;
import dev.flotilla.admin.security.Reviews;
import dev.flotilla.api.core.NotReadyException;
import dev.flotilla.kube.hub.Hub;
import dev.flotilla.server.ControlPlane;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.springframework.core.MethodParameter;
import org.springframework.security.core.Authentication;
import org.springframework.stereotype.Component;
import org.springframework.web.bind.support.WebDataBinderFactory;
import org.springframework.web.context.request.NativeWebRequest;
import org.springframework.web.method.support.HandlerMethodArgumentResolver;
import org.springframework.web.method.support.ModelAndViewContainer;
import org.springframework.web.servlet.config.annotation.WebMvcConfigurer;

/** Hands each route its caller's {@link View}, once the caches can answer: unsynced is not empty. */
@Component
final class ViewResolver implements WebMvcConfigurer, HandlerMethodArgumentResolver {
    private final Hub hub;
    private final Reviews reviews;

    ViewResolver(ControlPlane controlPlane, Reviews reviews) {
        this.hub = controlPlane.hub();
        this.reviews = reviews;
    }

    @Override
    public void addArgumentResolvers(List<HandlerMethodArgumentResolver> resolvers) {
        resolvers.add(this);
    }

    @Override
    public boolean supportsParameter(MethodParameter parameter) {
        return parameter.getParameterType() == View.class;
    }

    @Override
    public View resolveArgument(
            MethodParameter parameter,
            @Nullable ModelAndViewContainer container,
            NativeWebRequest request,
            @Nullable WebDataBinderFactory binders) {
        if (!(request.getUserPrincipal() instanceof Authentication who
                && who.getPrincipal() instanceof Caller caller)) {
            throw new IllegalStateException("a route that needs a caller was reached without one");
        }
        if (!hub.registry().ready() || hub.templates().kinds().isEmpty()) {
            throw new NotReadyException("Flotilla is still reading the hub. Try again in a moment.");
        }
        return new View(hub, right -> reviews.allows(caller, right));
    }
}
