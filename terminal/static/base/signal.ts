/** Tells listeners of one kind of event. */
export class Signal<Value = void> {
  private listeners = new Set<(value: Value) => void>();

  /** Returns what ends the listening. */
  listen(listener: (value: Value) => void): () => void {
    this.listeners.add(listener);
    return () => this.listeners.delete(listener);
  }

  emit(value: Value): void {
    for (const listener of this.listeners) listener(value);
  }
}
