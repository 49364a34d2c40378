package dev.flotilla.admin.security;

import com.github.benmanes.caffeine.cache.Ticker;
import dev.flotilla.admin.rest.View;
import dev.flotilla.server.HubConnection;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.util.List;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.security.autoconfigure.actuate.web.servlet.EndpointRequest;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.http.HttpHeaders;
import org.springframework.http.HttpStatus;
import org.springframework.security.authentication.AuthenticationManagerResolver;
import org.springframework.security.authorization.AuthorizationDecision;
import org.springframework.security.config.annotation.web.builders.HttpSecurity;
import org.springframework.security.config.annotation.web.configurers.AbstractHttpConfigurer;
import org.springframework.security.core.Authentication;
import org.springframework.security.core.AuthenticationException;
import org.springframework.security.oauth2.server.resource.InvalidBearerTokenException;
import org.springframework.security.oauth2.server.resource.web.authentication.BearerTokenAuthenticationConverter;
import org.springframework.security.oauth2.server.resource.web.authentication.BearerTokenAuthenticationFilter;
import org.springframework.security.web.SecurityFilterChain;
import org.springframework.security.web.access.intercept.AuthorizationFilter;
import org.springframework.security.web.authentication.preauth.PreAuthenticatedAuthenticationToken;
import org.springframework.security.web.context.RequestAttributeSecurityContextRepository;
import org.springframework.security.web.firewall.RequestRejectedHandler;
import org.springframework.security.web.header.writers.ReferrerPolicyHeaderWriter.ReferrerPolicy;
import org.springframework.security.web.servlet.util.matcher.PathPatternRequestMatcher;
import org.springframework.security.web.util.matcher.OrRequestMatcher;
import org.springframework.security.web.util.matcher.RequestMatcher;

/**
 * Health and the dashboard's files are open. The REST API checks rights on the objects concerned, through {@link View}.
 * Every other path needs the right to get it as a non-resource URL of the hub.
 */
@Configuration(proxyBeanMethods = false)
final class Security {
    /** Wider than the standard's, since a hub may accept tokens with any character, such as a colon. */
    private static final Pattern BEARER = Pattern.compile("(?i)Bearer +(\\S+)");

    private static final String CONTENT_POLICY =
            "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self';"
                    + " base-uri 'none'; form-action 'none'; frame-ancestors 'none';"
                    + " require-trusted-types-for 'script'; trusted-types 'none'";

    @Bean
    Reviews reviews(HubConnection hub) {
        return new Reviews(hub.server()::send, Ticker.systemTicker());
    }

    @Bean
    SecurityFilterChain filterChain(HttpSecurity http, Reviews reviews) {
        RequestMatcher open = new OrRequestMatcher(
                EndpointRequest.to("health"),
                PathPatternRequestMatcher.pathPattern("/"),
                PathPatternRequestMatcher.pathPattern("/index.html"),
                PathPatternRequestMatcher.pathPattern("/dashboard/*"));
        // There is no cookie or session for another site to ride on, and so no need for CSRF tokens.
        return http.csrf(AbstractHttpConfigurer::disable)
                .sessionManagement(AbstractHttpConfigurer::disable)
                .requestCache(AbstractHttpConfigurer::disable)
                .logout(AbstractHttpConfigurer::disable)
                .securityContext(
                        context -> context.securityContextRepository(new RequestAttributeSecurityContextRepository()))
                .headers(headers -> headers.contentSecurityPolicy(policy -> policy.policyDirectives(CONTENT_POLICY))
                        .referrerPolicy(referrer -> referrer.policy(ReferrerPolicy.NO_REFERRER)))
                .addFilter(bearerTokens(reviews, open))
                .addFilterAfter(new BodyLimitFilter(), AuthorizationFilter.class)
                .authorizeHttpRequests(requests -> requests.requestMatchers(open)
                        .permitAll()
                        .requestMatchers(PathPatternRequestMatcher.pathPattern("/api/v1/**"))
                        .authenticated()
                        .anyRequest()
                        .access((who, context) ->
                                decide(reviews, who.get(), context.getRequest().getServletPath())))
                .exceptionHandling(handling -> handling.authenticationEntryPoint(Security::unauthenticated)
                        .accessDeniedHandler((request, response, cause) -> ProblemReplies.write(
                                response,
                                HttpStatus.FORBIDDEN,
                                "You may not " + Right.url(request.getServletPath()) + ".")))
                .build();
    }

    @Bean
    RequestRejectedHandler malformedRequests() {
        return (request, response, cause) ->
                ProblemReplies.write(response, HttpStatus.BAD_REQUEST, "The request is malformed.");
    }

    private static BearerTokenAuthenticationFilter bearerTokens(Reviews reviews, RequestMatcher open) {
        AuthenticationManagerResolver<HttpServletRequest> hub = request -> attempt -> {
            String token = String.valueOf(attempt.getCredentials());
            return reviews.authenticate(token, request.getServletPath())
                    .map(caller -> new PreAuthenticatedAuthenticationToken(caller, token, List.of()))
                    .orElseThrow(() -> new InvalidBearerTokenException("the hub does not accept the token"));
        };
        var converter = new BearerTokenAuthenticationConverter();
        converter.setBearerTokenResolver(request -> {
            Matcher bearer = BEARER.matcher(Objects.toString(request.getHeader(HttpHeaders.AUTHORIZATION), ""));
            // A probe that happens to carry a token must not depend on the hub.
            return !open.matches(request) && bearer.matches() ? bearer.group(1) : null;
        });
        var filter = new BearerTokenAuthenticationFilter(hub, converter);
        filter.setAuthenticationFailureHandler(Security::unauthenticated);
        return filter;
    }

    private static void unauthenticated(
            HttpServletRequest request, HttpServletResponse response, AuthenticationException cause)
            throws IOException {
        if (cause instanceof ReviewUnavailableException) {
            ProblemReplies.write(response, HttpStatus.SERVICE_UNAVAILABLE, String.valueOf(cause.getMessage()));
        } else {
            response.setHeader(HttpHeaders.WWW_AUTHENTICATE, "Bearer");
            ProblemReplies.write(response, HttpStatus.UNAUTHORIZED, "A bearer token that the hub accepts is needed.");
        }
    }

    private static AuthorizationDecision decide(Reviews reviews, @Nullable Authentication who, String path) {
        return new AuthorizationDecision(who != null
                && who.getPrincipal() instanceof Caller caller
                && who.getCredentials() instanceof String token
                && reviews.allowsPath(caller, token, path));
    }
}
