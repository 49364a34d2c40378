// The only place where elements are made. Strings become text nodes, so nothing that a user wrote is read as HTML.

/** An element, from "tag.class.class". An attribute that is false, null or undefined is left out. */
export function h(selector, attributes = {}, ...children) {
  const [tag, ...classes] = selector.split('.');
  const element = document.createElement(tag);
  element.classList.add(...classes);
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith('on')) {
      element[name] = value;
    } else if (value !== false && value != null) {
      element.setAttribute(name, value);
    }
  }
  element.append(...present(children));
  return element;
}

/** Changes only what differs, so that a refresh keeps the focus, the selection and open details. */
export function update(parent, ...children) {
  const wanted = present(children).map(child => (child instanceof Node ? child : document.createTextNode(child)));
  const held = [...parent.childNodes];
  held.slice(wanted.length).forEach(node => node.remove());
  wanted.forEach((node, index) => (held[index] ? morph(held[index], node) : parent.append(node)));
}

function morph(held, wanted) {
  if (held.nodeName !== wanted.nodeName) {
    held.replaceWith(wanted);
  } else if (!(held instanceof Element)) {
    if (held.data !== wanted.data) held.data = wanted.data;
  } else {
    for (const name of new Set([...held.getAttributeNames(), ...wanted.getAttributeNames()])) {
      const value = wanted.getAttribute(name);
      if (name === 'open' || value === held.getAttribute(name)) continue;
      if (value === null) held.removeAttribute(name);
      else held.setAttribute(name, value);
    }
    held.onclick = wanted.onclick;
    update(held, ...wanted.childNodes);
  }
}

function present(children) {
  return children.flat(Infinity).filter(child => child !== false && child != null && child !== '');
}
