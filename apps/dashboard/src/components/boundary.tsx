import { Component, type ReactNode } from 'react';
import { Failure } from './states.js';

/** A fault in one page leaves the navigation working. */
export class Boundary extends Component<{ children: ReactNode }, { error?: Error }> {
  override state: { error?: Error } = {};

  static getDerivedStateFromError = (error: Error) => ({ error });

  override render() {
    const { error } = this.state;
    return error ? <Failure error={error} retry={() => location.reload()} isPage /> : this.props.children;
  }
}
