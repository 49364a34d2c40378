package dev.flotilla.admin.rest;

import dev.flotilla.admin.security.Caller;
import dev.flotilla.admin.security.Reviews;
import dev.flotilla.api.core.NotReadyException;
import dev.flotilla.kube.cache.InformerRegistry;
import dev.flotilla.kube.hub.Templates;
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
    private final InformerRegistry registry;
    private final Templates templates;

    private final Reviews reviews;

    ViewResolver(InformerRegistry registry, Templates templates, Reviews reviews) {
        this.registry = registry;
        this.templates = templates;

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
        if (!registry.ready() || templates.kinds().isEmpty()) {
            throw new NotReadyException("Flotilla is still reading the hub. Try again in a moment.");
        }
        return new View(templates, right -> reviews.allows(caller, right));
    }
}
