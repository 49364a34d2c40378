package dev.flotilla.simulation;

import dev.flotilla.delivery.MemberAgents;
import dev.flotilla.interpreter.Interpreters;
import dev.flotilla.server.ControlPlane;
import java.lang.reflect.Constructor;
import java.lang.reflect.Executable;
import java.lang.reflect.Method;
import java.lang.reflect.ParameterizedType;
import java.lang.reflect.Type;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;
import org.springframework.beans.BeanUtils;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.context.annotation.Import;
import org.springframework.util.ReflectionUtils;

/** Builds what a configuration class lists, as Spring would, in a small part of the time. */
final class Wiring implements AutoCloseable {
    /** A constructor, or a {@code @Bean} method of the configuration. */
    private record Recipe(Type type, Class<?> rawType, Executable maker, Object configuration) {}

    private static final Map<Class<?>, List<Recipe>> RECIPES = new ConcurrentHashMap<>();

    private final List<Recipe> recipes;
    private final Map<Class<?>, Object> given;
    private final Map<Recipe, Object> beans = new HashMap<>();

    /** @param given what the configuration expects from outside */
    Wiring(Class<?> configuration, Map<Class<?>, Object> given) {
        this.recipes =
                RECIPES.computeIfAbsent(configuration, root -> recipesOf(root).toList());
        this.given = given;
        recipes.forEach(this::make);
    }

    <T> T get(Class<T> type) {
        return type.cast(resolve(type));
    }

    /** Every bean of a class. */
    <T> List<T> all(Class<T> type) {
        return recipes.stream()
                .filter(recipe -> type.isAssignableFrom(recipe.rawType()))
                .map(this::make)
                .map(type::cast)
                .toList();
    }

    @Override
    public void close() {
        get(ControlPlane.class).close();
        get(MemberAgents.class).close();
        get(Interpreters.class).close();
    }

    private static Stream<Recipe> recipesOf(Class<?> type) {
        if (!type.isAnnotationPresent(Configuration.class)) {
            return Stream.of(new Recipe(type, type, type.getConstructors()[0], null));
        }
        Object configuration = BeanUtils.instantiateClass(type);
        return Stream.concat(
                Stream.of(type.getAnnotation(Import.class).value()).flatMap(Wiring::recipesOf),
                Stream.of(type.getDeclaredMethods())
                        .filter(method -> method.isAnnotationPresent(Bean.class))
                        .sorted(Comparator.comparing(Method::getName))
                        .map(method -> new Recipe(
                                method.getGenericReturnType(), method.getReturnType(), method, configuration)));
    }

    private Object resolve(Type wanted) {
        if (wanted instanceof Class<?> plain && given.containsKey(plain)) {
            return given.get(plain);
        }
        if (wanted instanceof ParameterizedType list && list.getRawType() == List.class) {
            return all((Class<?>) list.getActualTypeArguments()[0]);
        }
        return make(recipes.stream()
                .filter(recipe -> wanted instanceof Class<?> plain
                        ? plain.isAssignableFrom(recipe.rawType())
                        : wanted.equals(recipe.type()))
                .findFirst()
                .orElseThrow(() -> new IllegalStateException("nothing makes " + wanted)));
    }

    private Object make(Recipe recipe) {
        if (!beans.containsKey(recipe)) {
            Object[] arguments = Stream.of(recipe.maker().getGenericParameterTypes())
                    .map(this::resolve)
                    .toArray();
            recipe.maker().setAccessible(true);
            beans.put(
                    recipe,
                    recipe.maker() instanceof Method method
                            ? ReflectionUtils.invokeMethod(method, recipe.configuration(), arguments)
                            : BeanUtils.instantiateClass((Constructor<?>) recipe.maker(), arguments));
        }
        return beans.get(recipe);
    }
}
