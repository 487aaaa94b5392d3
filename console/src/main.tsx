import './styles/index.css';
import { QueryClientProvider } from '@tanstack/react-query';
import { StrictMode } from 'react';
import { createRoot } from 'react-dom/client';
import { Router } from 'wouter';
import { queryClient } from './api/queries';
import { App } from './app';
import { CrashGuard } from './shell/crash-guard';

createRoot(document.getElementById('root') as HTMLElement).render(
  <StrictMode>
    <QueryClientProvider client={queryClient}>
      <Router base="/console">
        <CrashGuard>
          <App />
        </CrashGuard>
      </Router>
    </QueryClientProvider>
  </StrictMode>,
);
